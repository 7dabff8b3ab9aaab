package dev.engram4j.internal.journal;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.spi.store.Store;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The erasures that this instance has seen, by journal. They outlast their owners' places in the
 * cache, so that one which the store loses can be repeated. Thread-safe.
 */
final class ErasureMemory {
  private static final int ENTRY_BYTES = 300;

  private record Latest(String journal, Instant time) {}

  private final Cache<String, ErasureLog> logs;
  private final AtomicReference<Latest> latest = new AtomicReference<>(new Latest("", Instant.MIN));

  ErasureMemory(long bytes) {
    logs =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(bytes)
            .<String, ErasureLog>weigher(
                (journal, log) ->
                    (int) Math.min(bytes / 2, ENTRY_BYTES + log.weight() + log.history().weight()))
            .build();
  }

  Optional<ErasureLog> of(String journal) {
    return Optional.ofNullable(logs.getIfPresent(journal));
  }

  /**
   * Takes a view's log, unless what is known has erasures that the view lacks.
   *
   * @param isOwn whether this instance has just written it, so that it is the latest whatever its
   *     time
   */
  void note(String journal, ErasureLog log, boolean isOwn) {
    if (!log.isBlank()
        && of(journal).filter(known -> known.history().follows(log.history())).isEmpty()) {
      logs.asMap()
          .merge(
              journal,
              log,
              (known, seen) -> seen.history().follows(known.history()) ? seen : known);
      log.erasures().stream()
          .map(erasure -> erasure.reach().time())
          .max(Comparator.naturalOrder())
          .ifPresent(
              time ->
                  latest.updateAndGet(
                      last ->
                          isOwn || !time.isBefore(last.time()) ? new Latest(journal, time) : last));
    }
  }

  /** Returns the journal of the latest erasure. */
  Optional<String> latest() {
    return Optional.of(requireNonNull(latest.get()).journal())
        .filter(journal -> !journal.isEmpty());
  }

  /** Drops a log whose erasures have been repeated, or were never committed. */
  void forget(String journal, ErasureLog log) {
    logs.asMap().remove(journal, log);
  }

  /** Returns whether the store lacks the last erasure that is known of a journal. */
  boolean isLostIn(Store store, String journal) {
    return of(journal)
        .flatMap(log -> log.history().position())
        .filter(last -> store.read(journal, last, 1).isEmpty())
        .isPresent();
  }

  List<String> journals() {
    return List.copyOf(logs.asMap().keySet());
  }
}
