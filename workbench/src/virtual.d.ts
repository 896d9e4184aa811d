/** The engine and the font, as `data:` URLs. `vite.config.ts` makes them. */
declare module "virtual:*" {
  const url: string;
  export default url;
}
