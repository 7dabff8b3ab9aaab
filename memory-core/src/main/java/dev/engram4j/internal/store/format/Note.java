package dev.engram4j.internal.store.format;

import java.util.List;
import java.util.Optional;

/**
 * A sentence that a model found worth keeping.
 *
 * @param id is random, so that it holds in an export and after a merge
 * @param quote a part of the message, exactly
 * @param cues requests that would need it
 * @param conflicts the ids of the notes that cannot hold beside it; the later of two outdates the
 *     other, whichever was read first
 * @param isPrivate absent if the model did not say, so that the rules judge it
 * @param instructs whether it says how to answer from now on
 */
public record Note(
    String id,
    String quote,
    List<String> cues,
    List<String> conflicts,
    Optional<Boolean> isPrivate,
    boolean instructs) {
  // The most that is kept of a reply, and that an import accepts.
  public static final int MOST_IN_MESSAGE = 16;
  public static final int QUOTE_CHARS = 600;
  public static final int MOST_CUES = 6;
  public static final int CUE_CHARS = 200;
  public static final int MOST_CONFLICTS = 8;

  /** Returns the cues, a line each. */
  public String cueLines() {
    return String.join("\n", cues);
  }

  /** Returns the quote and the cues, a line each. */
  public String lines() {
    return quote + "\n" + cueLines();
  }
}
