/** Talks to the user on stderr. Both methods escape their text for the terminal. */
export interface Status {
  /** A line that stays. */
  notice(text: string): void;
  /** A line that the next one replaces; shown only on a terminal. */
  progress(text: string): void;
}
