package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.ForgetRequest;
import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryItem;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.text.RequestWording;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What was decided about one message.
 *
 * @param note what the model is told
 * @param selection what it takes, or would take
 * @param turn present if it was carried out
 * @param preview gives what it covers, which may take a read of the store
 */
public record Ruling(
    String id,
    Instant time,
    Outcome outcome,
    String note,
    Selection selection,
    Optional<RequestTurn> turn,
    Supplier<Forgetting> preview)
    implements ForgetRequest {

  static Ruling of(
      Asker asker, String message, RequestWording wording, Outcome outcome, Preview covered) {
    Selection selection = covered.selection();
    // Most doubtful messages are no requests, so their copies are found only if a caller asks.
    Supplier<Forgetting> preview =
        selection.hasCopies || selection.isEmpty()
            ? () -> covered
            : () ->
                covered
                    .eraser()
                    .preview(
                        asker.scope(), now -> selection.erasing(item -> now.holds(item.serial())));
    return new Ruling(
        asker.turnId(),
        asker.time(),
        outcome,
        Notices.of(outcome, wording, covered, asker.scope()),
        selection,
        Optional.of(new RequestTurn(asker, message, wording, selection))
            .filter(any -> outcome == Outcome.WITHHELD || outcome == Outcome.ERASED),
        preview);
  }

  /** Returns this with another note, for a message that takes nothing. */
  public Ruling telling(String other) {
    return new Ruling(id, time, outcome, other, selection, Optional.empty(), preview);
  }

  /**
   * Returns this as it holds where nothing is stored, not even a request that an earlier call has
   * made.
   */
  public Ruling unstored() {
    return turn.isPresent()
        ? new Ruling(
            id, time, Outcome.PENDING, Notices.UNHEARD, selection, Optional.empty(), preview)
        : this;
  }

  /** Returns this with more words in its note. */
  Ruling adding(String more) {
    return new Ruling(id, time, outcome, note + more, selection, turn, preview);
  }

  @Override
  public Forgetting covered() {
    return preview.get();
  }

  /** Returns the test for what a recall must leave out, since it is still there. */
  public Predicate<MemoryItem> pending() {
    Set<String> ids =
        selection.items.values().stream()
            .filter(any -> outcome == Outcome.PENDING)
            .map(MemoryEntry::id)
            .collect(toSet());
    return memory -> ids.contains(memory.id());
  }

  @Override
  public String toString() {
    return "ForgetRequest[id=" + id + ", outcome=" + outcome + "]";
  }
}
