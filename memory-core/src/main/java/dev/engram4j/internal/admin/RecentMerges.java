package dev.engram4j.internal.admin;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import java.time.Instant;
import java.util.Optional;

/**
 * The merges that this instance has made, so that a turn which was under way during one follows it.
 * They are not stored, since that would tie a visitor to an account for good. Thread-safe.
 */
public final class RecentMerges {
  private static final int MOST = 10_000;

  private record Merge(MemoryScope into, Instant time) {}

  private final Cache<MemoryScope, Merge> bySource =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST).build();

  void add(MemoryScope from, MemoryScope into, Instant time) {
    bySource.put(from, new Merge(into, time));
  }

  /** Returns the owner into which a scope's own has been merged since some work began. */
  public Optional<MemoryScope> targetOf(MemoryScope scope, Instant began) {
    return Optional.ofNullable(bySource.getIfPresent(scope.owner()))
        .filter(merge -> merge.time().isAfter(began))
        .map(Merge::into);
  }
}
