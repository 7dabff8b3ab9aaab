package dev.engram4j.internal.tasks;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gathers what was recalled, and saves it in batches off the request path. A crash loses a batch.
 */
final class RecallCounts implements Task {
  /** How long a batch gathers. */
  static final Duration INTERVAL = Duration.ofMinutes(1);

  private static final int MAX_OWNERS = 20_000;

  private record Unsaved(long since, Map<Long, Integer> counts) {}

  /**
   * The batch of an owner that has left the cache waits here until it is back, or is pushed out.
   */
  private final Map<MemoryScope, Unsaved> unsaved =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(MAX_OWNERS)
          .<MemoryScope, Unsaved>build()
          .asMap();

  /** Counts a recall of each serial, and returns whether that begins a batch. */
  boolean add(MemoryScope owner, Collection<Long> serials) {
    boolean first = !unsaved.containsKey(owner);
    if (serials.isEmpty()) {
      return false;
    }
    unsaved.compute(
        owner,
        (same, before) -> {
          Unsaved batch =
              before == null ? new Unsaved(System.nanoTime(), new ConcurrentHashMap<>()) : before;
          serials.forEach(serial -> batch.counts().merge(serial, 1, Integer::sum));
          return batch;
        });
    return first;
  }

  /** Returns whether a memory was recalled since its owner's last batch was saved. */
  boolean isUnsaved(MemoryScope owner, long serial) {
    Unsaved batch = unsaved.get(owner);
    return batch != null && batch.counts().containsKey(serial);
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return unsaved.containsKey(journal.owner());
  }

  @Override
  public boolean isOwed() {
    return false;
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    Unsaved batch = unsaved.get(journal.owner());
    if (batch == null) {
      return DONE;
    }
    Duration left = INTERVAL.minusNanos(System.nanoTime() - batch.since());
    if (urgency == Urgency.LEISURELY && left.toMillis() > 0) {
      return Optional.of(left);
    }
    unsaved.remove(journal.owner());
    journal.upkeep((state, change) -> change.addRecalls(state, batch.counts()));
    return isPending(journal) ? Optional.of(INTERVAL) : DONE;
  }
}
