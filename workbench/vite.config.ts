import { readFileSync } from "node:fs";
import { gzip } from "libdeflate";
// @ts-expect-error: it comes without types.
import subsetFont from "subset-font";
import { type Plugin, defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

const FONT = "node_modules/@expo-google-fonts/noto-serif";
/** The first and last code points of Latin with the IPA and its diacritics, Greek, punctuation and subscripts. */
const LETTERS = [
  [0x20, 0x17f],
  [0x1c0, 0x1c3],
  [0x250, 0x36f],
  [0x391, 0x3c9],
  [0x1d00, 0x1d7f],
  [0x2010, 0x208e],
];

const dataUrl = (type: string, bytes: Uint8Array): string =>
  `data:${type};base64,${Buffer.from(bytes).toString("base64")}`;

/** What each virtual module exports. */
const EMBEDDED: Record<string, () => string | Promise<string>> = {
  "virtual:engine": () => dataUrl("application/gzip", gzip(readFileSync(process.env.RANKLE_ENGINE!), 12)),
  "virtual:font": async () => {
    const points = LETTERS.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
    const whole = readFileSync(`${FONT}/400Regular/NotoSerif_400Regular.ttf`);
    return dataUrl("font/woff2", await subsetFont(whole, String.fromCodePoint(...points), { targetFormat: "woff2" }));
  },
};

const embed: Plugin = {
  name: "embed",
  resolveId: (id) => (id in EMBEDDED ? id : null),
  load: async (id) => (id in EMBEDDED ? `export default ${JSON.stringify(await EMBEDDED[id]())}` : null),
};

/** Moves the licences of all that is bundled into a comment at the end of the page. */
const credit: Plugin = {
  name: "credit",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      const [page, libraries] = [bundle["index.html"], bundle["licences.md"]];
      if (page.type !== "asset" || libraries.type !== "asset") return;
      const own = ["../LICENSE-MIT", `${FONT}/LICENSE_FONT`].map((path) => readFileSync(path, "utf8"));
      page.source += `<!--\n${[...own, libraries.source].join("\n").replaceAll(/--!?>/g, "")}-->\n`;
      delete bundle["licences.md"];
    },
  },
};

export default defineConfig({
  plugins: [embed, viteSingleFile(), credit],
  build: { license: { fileName: "licences.md" }, modulePreload: false, reportCompressedSize: false },
});
