/** The package ships no types. These are the parts in use. */
declare module 'jstat' {
  const jStat: {
    normal: {
      inv(probability: number, mean: number, deviation: number): number;
      cdf(value: number, mean: number, deviation: number): number;
    };
    studentt: { inv(probability: number, degreesOfFreedom: number): number };
    combinationln(n: number, k: number): number;
  };
  export default jStat;
}
