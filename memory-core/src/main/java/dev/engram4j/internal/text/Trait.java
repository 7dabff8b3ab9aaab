package dev.engram4j.internal.text;

import dev.engram4j.internal.support.Resources;
import org.apache.lucene.analysis.CharArrayMap;

/** What a word is, beyond its term. A set of traits is an {@code int} of their bits. */
public enum Trait {
  /** Too common to search for. */
  STOP,
  /** Can be left out without changing what is said. */
  FILLER,
  /** The first person. */
  SELF,

  /** Points at something said before. */
  POINTER,
  /** Frames a question about the past without saying what it is about. */
  FRAME,
  /** May state a standing wish. */
  WISH,
  /** Tells of a liking or an aversion. */
  TASTE,

  /** Tells that something is not as it was. */
  CHANGE,

  /** Is capitalised for some other reason than being a name. */
  NO_NAME,
  /** Typically follows a subject, and so suggests that a sentence's first word is a name. */
  PREDICATE,

  /** Can be part of a mere acknowledgement. */
  ASSENT,
  /** Places something in time. */
  TIME,
  /** A number, in digits or spelt out. */
  NUMBER,
  /** Letters and digits together, such as an error code. */
  CODE,
  /** Written in another script than the Latin. */
  OTHER_SCRIPT,
  /** A piece of a compound such as {@code get_user}, which is also reported whole. */
  PIECE;

  private static final CharArrayMap<Integer> LISTED = load();

  /** Returns the traits that {@code traits.txt} gives a word in lower case. */
  static int listedFor(char[] word, int start, int length) {
    Integer traits = LISTED.get(word, start, length);
    return traits == null ? 0 : traits;
  }

  /** Returns whether {@code traits.txt} gives this trait to a word in lower case. */
  boolean isOf(String word) {
    return in(listedFor(word.toCharArray(), 0, word.length()));
  }

  /** Returns the set of this trait alone. */
  @SuppressWarnings("EnumOrdinal") // The bits are never stored.
  public int bit() {
    return 1 << ordinal();
  }

  /** Returns whether a set holds this trait. */
  public boolean in(int traits) {
    return (traits & bit()) != 0;
  }

  private static CharArrayMap<Integer> load() {
    CharArrayMap<Integer> table = new CharArrayMap<>(512, false);
    for (String line : Resources.lines(Trait.class, "traits.txt")) {
      String[] halves = line.split(": ", 2);
      for (String word : halves[1].split(" ", -1)) {
        table.merge(word, valueOf(halves[0]).bit(), (known, more) -> known | more);
      }
    }
    return table;
  }
}
