package dev.engram4j.internal.chat;

import dev.engram4j.internal.support.Clip;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Shortens tool results, and gives them back. A stub names its result by a hash of the text, since
 * some providers give calls no ids.
 */
final class ResultStubs {
  /** A result up to this length is hardly longer than its stub. */
  private static final int SHORT_CHARS = 240;

  private static final int STUB_CHARS = 60;
  private static final int PAGE_CHARS = 8_000;
  private static final Pattern REFERENCE =
      Pattern.compile("\\bresult:([0-9a-f]{1,8})\\b(?:@(\\d{1,9}))?");

  private ResultStubs() {}

  static String stub(String result) {
    return result.length() <= SHORT_CHARS
        ? result
        : Clip.head(result, STUB_CHARS) + "… " + pointer(result);
  }

  /** Returns both ends of a result that is too large to be sent even once. */
  static String excerpt(String result, int chars) {
    return result.length() <= Math.max(chars, SHORT_CHARS)
        ? result
        : Clip.ends(result, chars) + "\n" + pointer(result);
  }

  /**
   * Returns a page of the result that a query names; empty if it is an ordinary query.
   *
   * @throws IllegalArgumentException if there is no such result or page
   */
  static Optional<String> expand(String query, Supplier<Stream<String>> results) {
    Matcher named = REFERENCE.matcher(query);
    if (!named.find()) {
      return Optional.empty();
    }
    String result =
        results
            .get()
            .filter(candidate -> hash(candidate).equals(named.group(1)))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "That result is no longer in the window. Search for it in words, or call"
                            + " its tool again."));
    int from = named.group(2) == null ? 0 : Integer.parseInt(named.group(2));
    if (from >= result.length()) {
      throw new IllegalArgumentException("That result has " + result.length() + " characters.");
    }
    int to = Clip.boundary(result, Math.min(result.length(), from + PAGE_CHARS));
    String rest =
        to == result.length() ? "" : "\n[To read on: result:" + hash(result) + "@" + to + "]";
    return Optional.of(result.substring(Clip.boundary(result, from), to) + rest);
  }

  private static String pointer(String result) {
    return "[Shortened. If you have memory_recall, the query result:"
        + hash(result)
        + " gives all]";
  }

  private static String hash(String result) {
    return Integer.toHexString(result.hashCode());
  }
}
