/** Union-find on the numbers from 0. Each class is known by its least member. */
export class Partition {
  private readonly parent: number[] = [];

  find(member: number): number {
    let root = member;
    while (this.parent[root] !== undefined) root = this.parent[root];
    for (let at = member; at !== root; ) {
      const next = this.parent[at];
      this.parent[at] = root;
      at = next;
    }
    return root;
  }

  join(a: number, b: number): void {
    const [x, y] = [this.find(a), this.find(b)];
    if (x !== y) this.parent[Math.max(x, y)] = Math.min(x, y);
  }
}
