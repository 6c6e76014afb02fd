import { pathToFileURL } from 'node:url';

/** Stands for `import.meta.url`, which CommonJS lacks and yargs reads as it loads. */
export const bundleUrl = pathToFileURL(__filename).href;

/** Stands for `Intl.Segmenter`. Text libraries make one as they load, which is slow, and need none for ASCII. */
export class LazySegmenter {
  readonly #parameters: ConstructorParameters<typeof Intl.Segmenter>;
  #segmenter: Intl.Segmenter | undefined;

  constructor(...parameters: ConstructorParameters<typeof Intl.Segmenter>) {
    this.#parameters = parameters;
  }

  segment(text: string): Intl.Segments {
    // Taken apart, so that the bundler does not replace this use too.
    const { Segmenter } = Intl;
    return (this.#segmenter ??= new Segmenter(...this.#parameters)).segment(text);
  }
}
