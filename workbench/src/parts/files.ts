/** Files in and out of the browser: from a chooser, to the disk, and to the clipboard. */

import font from "virtual:font";
import type { MemoryFile } from "../engine/protocol";

/** The most that the command reads. */
const MOST_BYTES = 256 * 2 ** 20;
/** A PNG has this many pixels for each of the SVG's, unless a side would then be more than browsers can draw. */
const [SCALE, MOST_PIXELS] = [3, 16_000];

export async function memoryFile(file: File): Promise<MemoryFile> {
  if (file.size > MOST_BYTES)
    throw { cause: `\`${file.name}\` is larger than 256 MiB, which is the most that can be read` };
  return { name: file.name, content: new Uint8Array(await file.arrayBuffer()) };
}

export const textIn = ({ content }: MemoryFile): string =>
  typeof content === "string" ? content : new TextDecoder().decode(content);

export function download({ name, content }: { name: string; content: BlobPart }): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Puts something on the clipboard. It is a promise because Safari lets a page copy only during the click itself. */
export async function copy(type: string, content: Promise<BlobPart>): Promise<void> {
  const mend = "download it instead, or allow this page to use the clipboard";
  try {
    await navigator.clipboard.write([new ClipboardItem({ [type]: content.then((own) => new Blob([own], { type })) })]);
  } catch {
    await content;
    throw { cause: "the browser did not allow copying", mend };
  }
}

/** An SVG as a PNG on white, in the page's own font. */
export async function png(svg: MemoryFile): Promise<Blob> {
  const style = `<style>@font-face{font-family:Forms;src:url(${font})}text{font-family:Forms,serif}</style>`;
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(textIn(svg).replace(/<\/svg>\s*$/, `${style}</svg>`))}`;
  await image.decode();
  const scale = Math.min(SCALE, MOST_PIXELS / Math.max(image.width, image.height));
  if (scale < 1)
    throw { cause: "that is too large for one image", mend: "take one tableau at a time, or download the SVG" };
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  const context = Object.assign(canvas.getContext("2d")!, { fillStyle: "#fff" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
