// jstat has no types of its own. This is the part that is used.
declare module "jstat" {
  const jStat: { readonly studentt: { inv(probability: number, degreesOfFreedom: number): number } };
  export default jStat;
}
