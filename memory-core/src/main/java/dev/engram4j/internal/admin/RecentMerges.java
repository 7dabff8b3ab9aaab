package dev.engram4j.internal.admin;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.store.Position;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The merges that this instance has made, so that a turn which was under way follows one, and one
 * that the store loses is noticed. They are not stored, since that would tie a visitor to an
 * account for good. Thread-safe.
 */
public final class RecentMerges {
  private static final int MOST = 10_000;

  /**
   * One merge.
   *
   * @param time when it began, or ended if it has
   * @param end the source's last commit, once it has been erased
   */
  record Merge(MemoryScope from, MemoryScope into, Instant time, Optional<Position> end) {}

  private final Cache<MemoryScope, Merge> bySource =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST).build();
  private volatile Optional<MemoryScope> latest = Optional.empty();

  void add(Merge merge) {
    bySource.put(merge.from(), merge);
    if (merge.end().isPresent()) {
      latest = Optional.of(merge.from());
    }
  }

  void remove(Merge merge) {
    bySource.asMap().remove(merge.from(), merge);
  }

  Optional<Merge> latest() {
    return latest.map(bySource::getIfPresent);
  }

  List<Merge> all() {
    return bySource.asMap().values().stream().sorted(Comparator.comparing(Merge::time)).toList();
  }

  /** Returns the owner into which a scope's own has been merged since some work began. */
  public Optional<MemoryScope> targetOf(MemoryScope scope, Instant began) {
    return Optional.ofNullable(bySource.getIfPresent(scope.owner()))
        .filter(merge -> merge.time().isAfter(began))
        .map(Merge::into);
  }
}
