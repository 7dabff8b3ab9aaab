package dev.engram4j.internal.facts;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.store.format.FactChange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key's fact changes, and the facts that a {@link Lifecycle} folds them into.
 *
 * <p>A change that was said after all the others is applied to those facts, so its cost does not
 * grow with the key's past. Any other change discards them, and the next reader folds them again.
 * The methods are synchronized because several readers may do that at once.
 */
final class KeyLedger {
  @GuardedBy("this")
  private final List<FactChange> changes = new ArrayList<>(2);

  @GuardedBy("this")
  private @Nullable Lifecycle fold;

  /** The change that comes last in {@link Lifecycle#ORDER}. */
  @GuardedBy("this")
  private @Nullable FactChange last;

  @GuardedBy("this")
  private @Nullable FactChange lastOfApplication;

  synchronized void add(FactChange change) {
    changes.add(change);
    if (!follows(change)) {
      fold = null;
    } else {
      last = change;
      if (fold != null) {
        fold.apply(change);
      }
    }
    if (change.asserts()
        && change.origin() == Origin.APPLICATION
        && (lastOfApplication == null || change.serial() > lastOfApplication.serial())) {
      lastOfApplication = change;
    }
  }

  /** Returns the ledger of the changes that have none of these serials. */
  synchronized KeyLedger without(Set<Long> serials) {
    KeyLedger rest = new KeyLedger();
    changes.stream().filter(change -> !serials.contains(change.serial())).forEach(rest::add);
    return rest;
  }

  synchronized boolean isEmpty() {
    return changes.isEmpty();
  }

  synchronized Instant lastSaid() {
    return last == null ? Instant.MIN : last.saidAt();
  }

  /** Returns the value that the application wrote last. */
  synchronized Optional<FactChange> lastOfApplication() {
    return Optional.ofNullable(lastOfApplication);
  }

  synchronized List<FactHistory> lives() {
    return fold().histories();
  }

  /** See {@link FactLedger#livesFrom}. */
  synchronized List<FactHistory> livesFrom(Instant time, List<FactChange> added) {
    boolean needsPast = !time.isAfter(lastSaid()) || !added.stream().allMatch(this::follows);
    if (added.isEmpty()) {
      return needsPast ? lives() : fold().openHistories();
    }
    Stream<FactChange> earlier =
        needsPast
            ? changes.stream()
            : fold().openHistories().stream().flatMap(life -> life.changes().stream());
    return Lifecycle.fold(Stream.concat(earlier, added.stream()).toList());
  }

  synchronized boolean follows(FactChange change) {
    return last == null || Lifecycle.ORDER.compare(change, last) > 0;
  }

  @GuardedBy("this")
  private Lifecycle fold() {
    if (fold == null) {
      fold = new Lifecycle(changes);
    }
    return fold;
  }
}
