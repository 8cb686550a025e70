/** package.json maps this for Bun alone. If tsc followed it, the source would be checked against its own output. */
declare module "#declarations" {
  const text: string;
  export default text;
}
