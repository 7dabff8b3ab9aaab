package dev.engram4j.internal.erase;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Deletes the window messages and segments that failed writes have left in the store, once for each
 * owner that has had an erasure. A turn that is sent again after its erasure can leave one, and
 * then no later erasure may come to remove it.
 */
public final class Leftovers implements Task {
  private static final int MAX_OWNERS = 100_000;
  private static final List<String> PREFIXES = List.of(Names.WINDOW_BLOBS, Names.SEGMENT_BLOBS);

  private final Cache<String, Boolean> swept =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_OWNERS).build();

  @Override
  public boolean isPending(OwnerJournal journal) {
    return swept.getIfPresent(journal.name()) == null
        && journal.readCached(state -> !state.erasures().isEmpty());
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    List<String> blobs =
        StoreExtras.of(journal.store())
            .blobKeys(journal.name(), PREFIXES)
            .orElseGet(() -> journal.store().blobKeys(journal.name()));
    boolean hasAny =
        journal.upkeep(
            (state, change) -> {
              boolean found =
                  blobs.stream()
                      .anyMatch(
                          key ->
                              PREFIXES.stream().anyMatch(key::startsWith)
                                  && !ErasureSweeper.isUsed(key, state));
              if (found) {
                // This takes the next slot, from a write that may still be waiting for it.
                change.mark(new Marker.Finished(0));
              }
              return found;
            });
    if (hasAny) {
      ErasureSweeper.deleteLeftovers(journal);
    }
    swept.put(journal.name(), true);
    return DONE;
  }
}
