// Pages that are not in English load this, so that their single keys work on keyboards without Latin letters or digits.
// Such a key is read as the one that an American keyboard has in its place. What it types into a field is not changed.

const LATIN = /^[\p{ASCII}\p{Script=Latin}]/u;

addEventListener(
  "keydown",
  (event) => {
    const place = event.code.match(/^(?:Key|Digit)(.)$/)?.[1] ?? { Slash: "/" }[event.code];
    if (place && !LATIN.test(event.key)) Object.defineProperty(event, "key", { value: place.toLowerCase() });
  },
  { capture: true },
);
