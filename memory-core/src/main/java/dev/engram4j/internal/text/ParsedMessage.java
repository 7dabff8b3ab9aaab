package dev.engram4j.internal.text;

import dev.engram4j.internal.support.Clip;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A message as every feature reads it: its {@linkplain Sentence sentences}, its words, which of
 * those are the writer's own, and the days that it names.
 *
 * <p>It is immutable to its callers. Each part is worked out when it is first asked for, so making
 * one costs nothing. Threads that race for a part only repeat that work.
 */
public final class ParsedMessage {
  private final String text;
  private volatile @Nullable List<Sentence> sentences;
  private volatile @Nullable List<Word> words;
  private volatile @Nullable String ownWords;

  private ParsedMessage(String text) {
    this.text = text;
  }

  public static ParsedMessage of(String text) {
    return new ParsedMessage(text);
  }

  public String text() {
    return text;
  }

  /** Returns this message, or only its start if it has more than so many characters. */
  public ParsedMessage head(int chars) {
    return text.length() <= chars ? this : of(Clip.head(text, chars));
  }

  /** Returns all words in order, whoever wrote them. */
  public List<Word> words() {
    List<Word> found = words;
    if (found == null) {
      found = Collections.unmodifiableList(Words.of(text));
      words = found;
    }
    return found;
  }

  /** Returns the first few phrases that name days, given the day on which it was written. */
  public List<NamedDays> days(LocalDate written) {
    return Dates.in(text, written);
  }

  /** Returns all sentences in order, whoever wrote them. Only white space lies between them. */
  public List<Sentence> sentences() {
    List<Sentence> found = sentences;
    if (found == null) {
      found = Splitter.sentences(text).stream().map(range -> new Sentence(this, range)).toList();
      sentences = found;
    }
    return found;
  }

  /**
   * Returns a string as long as the text, with spaces in place of all that is not the writer's own
   * words. It takes time linear in the length.
   */
  public String ownWords() {
    String found = ownWords;
    if (found == null) {
      found = OwnWords.in(text);
      ownWords = found;
    }
    return found;
  }

  /**
   * Returns whether the own words say that the value at an index is a new one. Pasted text is full
   * of such words, so for a name, or among several lines, those after its sentence do not count.
   */
  public boolean tellsOfChange(int index, boolean isName) {
    boolean isWary = isName || ownWords().strip().contains("\n");
    String own =
        sentences().stream()
            .filter(sentence -> !isWary || sentence.range().start() <= index)
            .map(Sentence::ownWords)
            .collect(Collectors.joining(" "));
    return isName
        ? Cue.NEW_NAME.isIn(own)
        : Cue.NEW_VALUE.isIn(own) || Words.of(own).stream().anyMatch(word -> word.is(Trait.CHANGE));
  }

  /**
   * Returns the index up to which the own words are surely meant in earnest. A word such as
   * "imagine" is too weak a sign to disown what follows it, but no fact should rest on that.
   *
   * @param limit the index up to which to read
   */
  public int earnestEnd(int limit) {
    String own = ownWords().substring(0, limit);
    if (Cue.DISOWNING.isIn(own)) {
      return 0;
    }
    Matcher doubt = Cue.DOUBT.matcher(own);
    return doubt.find() ? doubt.start() : limit;
  }
}
