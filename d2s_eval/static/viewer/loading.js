// Loads pictures ahead of the rater, a few at a time, so that turning a page needs no request.

const AT_ONCE = 3;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15000;
const loads = new WeakMap();

export const isLoaded = (image) => image.complete && image.naturalWidth > 0;

// Resolves once the picture has come. One that fails is asked for again, ever more slowly.
export function load(image) {
  if (!loads.has(image)) {
    const address = image.dataset.src ?? image.src;
    let failures = 0;
    loads.set(image, new Promise((resolve) => {
      if (isLoaded(image)) return resolve();
      image.addEventListener("load", resolve);
      image.addEventListener("error", () => {
        setTimeout(() => (image.src = address), Math.min(FIRST_RETRY_MS * 2 ** failures++, LONGEST_RETRY_MS));
      });
      if (image.complete) image.src = address; // It has no address yet, or failed before this script ran.
    }));
  }
  return loads.get(image);
}

// A picture that fails holds up those behind it, so a server that is down gets only a few requests.
export async function loadInOrder(images) {
  const waiting = images.values();
  const work = async () => {
    for (const image of waiting) await load(image);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}
