package dev.engram4j.internal.text;

import java.util.ArrayList;
import java.util.List;

/**
 * A sentence of a message, or a part of one, with its marks. A mark is worked out when asked for.
 *
 * @param range where it stands in the message; it is not empty, and has no white space at its ends
 */
public record Sentence(ParsedMessage message, Range range) {
  /** How surely a sentence lays down a rule, lifts one or makes a decision. */
  public enum Instruction {
    NONE,
    /** Its cue is found in other sentences too. */
    MILD,
    /** Its cue is seldom found in anything else. */
    FIRM
  }

  public String text() {
    return range.of(message.text());
  }

  /**
   * Returns its words, whose traits mark it further: as telling of a {@linkplain Trait#CHANGE
   * change}, for one.
   */
  public List<Word> words() {
    return message.words().stream()
        .filter(word -> range.start() <= word.start() && word.end() <= range.end())
        .toList();
  }

  /** Returns the text with spaces in place of what is not the writer's own, or empty if all is. */
  public String ownWords() {
    return range.of(message.ownWords()).strip();
  }

  /** Returns the stretches that are the writer's own, such as those around a long quotation. */
  public List<Sentence> ownParts() {
    String own = message.ownWords();
    List<Sentence> parts = new ArrayList<>();
    int start = Splitter.afterSpace(own, range.start(), range.end());
    while (start < range.end()) {
      int end = start;
      while (end < range.end() && own.charAt(end) == message.text().charAt(end)) {
        end++;
      }
      parts.add(part(start, end));
      start = Splitter.afterSpace(own, end, range.end());
    }
    return parts;
  }

  /** Returns the part between two indexes of the message, less the white space at its ends. */
  public Sentence part(int start, int end) {
    return new Sentence(message, Splitter.stripped(message.text(), start, end));
  }

  /** Returns whether it is a question. One that only ends by quoting a question is not. */
  public boolean asks() {
    for (int at = range.end() - 1; at >= range.start(); at--) {
      char c = message.text().charAt(at);
      if ("?？؟".indexOf(c) >= 0) {
        return true;
      }
      if (Character.isLetterOrDigit(c) || "\"'”’»".indexOf(c) >= 0) {
        break;
      }
    }
    return false;
  }

  /** Returns whether it ends in a colon, and so leads into what follows. */
  public boolean introduces() {
    return ":：".indexOf(message.text().charAt(range.end() - 1)) >= 0;
  }

  /** Returns whether the next sentence is on another line. */
  public boolean endsLine() {
    return Splitter.lineBreaksAfter(message.text(), range) > 0;
  }

  /** Goes by cue words in the writer's own words, and errs towards finding an instruction. */
  public Instruction instruction() {
    String own = ownWords();
    boolean isFirm = Cue.FIRM_INSTRUCTION.isIn(own);
    if (asks()) {
      // "Could you please never do that?" is an instruction all the same.
      return isFirm && own.contains("you") ? Instruction.MILD : Instruction.NONE;
    }
    if (isFirm) {
      return Instruction.FIRM;
    }
    return Cue.MILD_INSTRUCTION.isIn(own) ? Instruction.MILD : Instruction.NONE;
  }
}
