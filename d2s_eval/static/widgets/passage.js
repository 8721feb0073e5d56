// A text in which stretches are selected and highlighted. Offsets count code points, as the server's do.

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const lengthOf = (text) => [...text].length;

export class Passage {
  constructor(box, text) {
    this.box = box;
    this.text = text;
    this.points = [...text];
  }

  quote({ start, end }) {
    return this.points.slice(start, end).join("");
  }

  // Cuts the text wherever a stretch starts or ends. `wrap` makes a piece's element from the stretches that cover it.
  draw(stretches, wrap) {
    const edges = new Set([0, this.points.length, ...stretches.flatMap(({ start, end }) => [start, end])]);
    const cuts = [...edges].sort((one, other) => one - other);
    const pieces = cuts.slice(1).map((end, index) => {
      const start = cuts[index];
      const piece = wrap(stretches.filter((each) => each.start <= start && end <= each.end));
      piece.textContent = this.quote({ start, end });
      return piece;
    });
    this.box.replaceChildren(...pieces);
  }

  // A place before the text counts as its start, and one after it as its end.
  offsetAt(node, offset) {
    const range = new Range();
    range.selectNodeContents(this.box);
    const side = range.comparePoint(node, offset);
    if (side) return side < 0 ? 0 : this.points.length;
    range.setEnd(node, offset);
    return lengthOf(range.toString());
  }

  // Returns the selection without the spaces around it, or nothing if it did not start in this text.
  selected() {
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
    if (!this.box.contains(anchorNode)) return;
    const ends = [this.offsetAt(anchorNode, anchorOffset), this.offsetAt(focusNode, focusOffset)];
    const stretch = { start: Math.min(...ends), end: Math.max(...ends) };
    const words = this.quote(stretch);
    if (!words.trim()) return stretch; // A stray space can be the error.
    const start = stretch.start + words.length - words.trimStart().length;
    return { start, end: start + lengthOf(words.trim()) };
  }

  // Returns the word or sign that touches an offset, if any does.
  wordAt(offset) {
    const index = this.quote({ start: 0, end: offset }).length;
    const segments = WORDS.segment(this.text);
    const near = [segments.containing(index), segments.containing(index - 1)].filter((each) => each?.segment.trim());
    const word = near.find((each) => each.isWordLike) ?? near[0];
    if (!word) return;
    const start = lengthOf(this.text.slice(0, word.index));
    return { start, end: start + lengthOf(word.segment) };
  }

  wordUnder({ clientX, clientY }) {
    const position = document.caretPositionFromPoint?.(clientX, clientY);
    if (position) return this.wordAt(this.offsetAt(position.offsetNode, position.offset));
    const range = document.caretRangeFromPoint(clientX, clientY); // Safari has only this.
    return this.wordAt(this.offsetAt(range.startContainer, range.startOffset));
  }

  placeCaret(offset) {
    let rest = this.quote({ start: 0, end: offset }).length;
    for (const { firstChild: node } of this.box.children) {
      if (rest <= node.length) return getSelection().collapse(node, rest);
      rest -= node.length;
    }
  }
}
