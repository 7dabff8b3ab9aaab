package dev.engram4j.internal.facts;

import static java.util.Comparator.comparingInt;

import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Pages;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The place in a user's message of words that a model has quoted. */
record Citation(Episode source, Range range) {
  private static final Pattern NOT_WORDS = Pattern.compile("[^\\p{L}\\p{N}]+");

  /** Returns what is compared of a text, since models change case, accents and punctuation. */
  static String letters(String text) {
    String plain = Normalizer.normalize(text, Normalizer.Form.NFKD).toUpperCase(Locale.ROOT);
    return NOT_WORDS.matcher(plain).replaceAll("");
  }

  /** Returns the words as the user wrote them. */
  String text() {
    return range.of(source.text());
  }

  boolean overlaps(Citation other) {
    return source.equals(other.source) && range.overlaps(other.range);
  }

  /** Returns whether nothing in the message marks the words as somebody else's. */
  private boolean isOwn() {
    // A sentence of their own may hold a quotation.
    return range.of(ParsedMessage.of(source.text()).ownWords()).charAt(0) == text().charAt(0);
  }

  /**
   * Returns whether the words cannot be part of a page, given how much of the message is like them.
   */
  boolean isSurelyTyped(int quotedChars) {
    return Pages.isSurelyTyped(source.text(), range, quotedChars);
  }

  /** Finds quotes among the users' messages of a batch. */
  static final class Finder {
    /** A message's letters, and for each of them its index in the text. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    private record Searched(int number, Episode episode, String letters, int[] indexes) {}

    private final List<Searched> newestFirst = new ArrayList<>();

    private boolean hasFoundAll = true;

    Finder(List<Episode> batch) {
      for (int at = batch.size() - 1; at >= 0; at--) {
        if (batch.get(at).role() == Role.USER) {
          newestFirst.add(searched(at + 1, batch.get(at)));
        }
      }
    }

    /**
     * Returns the latest place of a quote, unless that is in pasted text. Models often cite the
     * wrong message number, so that only breaks ties.
     */
    Optional<Citation> find(String quote, int number) {
      String wanted = letters(quote);
      Optional<Citation> found =
          newestFirst.stream()
              .filter(one -> wanted.length() > 1 && one.letters().contains(wanted))
              .reduce((later, earlier) -> earlier.number() == number ? earlier : later)
              .map(one -> new Citation(one.episode(), rangeOf(wanted, one)));
      hasFoundAll &= found.isPresent();
      return found.filter(Citation::isOwn);
    }

    /** Returns a quote's places, oldest first. Of a short one, only the latest is no chance. */
    Stream<Citation> findAll(String quote) {
      String wanted = letters(quote);
      return wanted.length() < NoteReader.TELLING_LETTERS
          ? find(quote, 0).stream()
          : newestFirst.stream()
              .filter(one -> one.letters().contains(wanted))
              .sorted(comparingInt(Searched::number))
              .map(one -> new Citation(one.episode(), rangeOf(wanted, one)))
              .filter(Citation::isOwn);
    }

    /** Returns whether the model has so far quoted, rather than reworded or invented. */
    boolean hasFoundAll() {
      return hasFoundAll;
    }

    private static Searched searched(int number, Episode episode) {
      String text = episode.text();
      StringBuilder letters = new StringBuilder();
      IntStream.Builder indexes = IntStream.builder();
      for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
        String own = letters(Character.toString(text.codePointAt(at)));
        letters.append(own);
        for (int i = 0; i < own.length(); i++) {
          indexes.add(at);
        }
      }
      return new Searched(number, episode, letters.toString(), indexes.build().toArray());
    }

    /** Takes in the punctuation and the accents that cling to the first and the last letter. */
    private static Range rangeOf(String wanted, Searched in) {
      String text = in.episode().text();
      int first = in.letters().indexOf(wanted);
      int start = in.indexes()[first];
      int end = text.offsetByCodePoints(in.indexes()[first + wanted.length() - 1], 1);
      while (start > 0 && "¿¡(\"“„«'‘$€£-".indexOf(text.charAt(start - 1)) >= 0) {
        start--;
      }
      int longest = Math.min(text.length(), end + 4);
      while (end < longest && clings(text.charAt(end))) {
        end++;
      }
      return new Range(start, end);
    }

    private static boolean clings(char c) {
      return !Character.isLetterOrDigit(c)
          && !Character.isWhitespace(c)
          && !Character.isSurrogate(c)
          && ",;:<，、".indexOf(c) < 0;
    }
  }
}
