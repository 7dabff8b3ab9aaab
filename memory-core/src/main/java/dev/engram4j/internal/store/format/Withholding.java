package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import java.time.Instant;
import java.util.Set;

/**
 * Keeps items from everything but listings and exports. It holds no text, and names no
 * conversation, so it outlives the chat in which it was asked for.
 *
 * @param turnId the turn of the user's request, or empty if a conversation has merely started anew
 * @param asker a fingerprint of the speaker and their conversation, for "undo that"
 * @param wording a fingerprint of the speaker and their message, to know a repeated call
 * @param held the serials of the items
 * @param sentences fingerprints of what went, for a history that the application keeps itself
 */
public record Withholding(
    long serial,
    String id,
    MemoryScope scope,
    String turnId,
    Instant time,
    long asker,
    long wording,
    Set<Long> held,
    Set<Long> sentences)
    implements MemoryEntry {

  /** Returns one that holds nothing yet, and that no later message can refer to. */
  public static Withholding of(String id, MemoryScope scope, String turnId, Instant time) {
    return new Withholding(0, id, scope.owner(), turnId, time, 0, 0, Set.of(), Set.of());
  }

  public Withholding holding(long newSerial, Set<Long> items, Set<Long> gone) {
    return new Withholding(newSerial, id, scope, turnId, time, asker, wording, items, gone);
  }

  public boolean isRequest() {
    return !turnId.isEmpty();
  }

  @Override
  public String text() {
    return "";
  }
}
