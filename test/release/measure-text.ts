// The program that bundle.test.ts bundles.
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const texts = process.argv.slice(2);
console.log(JSON.stringify(texts.map((text) => [stringWidth(text), wrapAnsi(text, 4, { hard: true })])));
