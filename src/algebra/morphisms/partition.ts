/** Union-find on the numbers from 0. Each class is known by its least member. */
export class Partition {
  private readonly parent: number[] = [];

  find(member: number): number {
    let root = member;
    while (this.parent[root] !== undefined) root = this.parent[root];
    if (root !== member) this.parent[member] = root;
    return root;
  }

  join(a: number, b: number): void {
    const [x, y] = [this.find(a), this.find(b)];
    if (x !== y) this.parent[Math.max(x, y)] = Math.min(x, y);
  }
}
