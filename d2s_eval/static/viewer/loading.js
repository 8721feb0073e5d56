// Loads pictures ahead of the rater, a few at a time, so that turning a page needs no request.

const AT_ONCE = 3;
const RETRY_MS = 3000;
const loads = new WeakMap();

export const isLoaded = (image) => image.complete && image.naturalWidth > 0;

// Resolves to whether the first attempt worked. A picture that fails is asked for again until it comes.
export function load(image) {
  if (!loads.has(image)) {
    const address = image.dataset.src ?? image.src;
    image.addEventListener("error", () => setTimeout(() => (image.src = address), RETRY_MS));
    loads.set(image, new Promise((resolve) => {
      if (isLoaded(image)) return resolve(true);
      image.addEventListener("load", () => resolve(true));
      image.addEventListener("error", () => resolve(false));
      if (image.complete) image.src = address; // It has no address yet, or failed before this script ran.
    }));
  }
  return loads.get(image);
}

export async function loadInOrder(images) {
  const waiting = images.values();
  const work = async () => {
    for (const image of waiting) await load(image);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}
