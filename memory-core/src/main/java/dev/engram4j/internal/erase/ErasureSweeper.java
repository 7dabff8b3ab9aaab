package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.groupingBy;

import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.PendingErasures.Backlog;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.spi.store.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Removes from the store the bytes that erasure markers have condemned. Every step can be repeated,
 * by any instance, so whoever finds an erasure unfinished finishes it.
 */
public final class ErasureSweeper implements Task {
  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.erasureBacklog().isPresent();
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    finish(journal);
    return isPending(journal) ? AGAIN : DONE;
  }

  /** Finishes the erasures that the view knows of. */
  public static void finish(OwnerJournal journal) {
    journal.erasureBacklog().ifPresent(backlog -> finish(journal, backlog));
  }

  /**
   * Deletes the blobs of a write that failed, and that an erasure overtook and so could not see.
   */
  public static void deleteLeftovers(OwnerJournal journal) {
    var unused = deleteUnusedBlobs(journal, journal.store().blobKeys(journal.name()));
    journal.store().scrub();
  }

  private static void finish(OwnerJournal journal, Backlog backlog) {
    backlog.epochs().forEach(journal::destroyKey);
    overwriteCommits(journal, backlog);
    boolean sparedAny = deleteUnusedBlobs(journal, suspectBlobs(journal, backlog));
    StoreExtras.of(journal.store())
        .catalog()
        .ifPresent(
            catalog -> {
              if (backlog.allBefore() > 0) {
                catalog.deleteBelow(journal.name(), Serials.firstOf(backlog.allBefore()));
              }
              if (!backlog.serials().isEmpty()) {
                catalog.delete(journal.name(), backlog.serials());
              }
            });
    journal.store().scrub();
    journal.upkeep(
        (state, change) -> {
          if (journal.erasureBacklog().isPresent()) {
            change.mark(new Marker.Finished(backlog.upTo()));
          }
          return true;
        });
    if (sparedAny) {
      // The slot that those blobs were waiting for is taken now.
      deleteLeftovers(journal);
    }
  }

  private static void overwriteCommits(OwnerJournal journal, Backlog backlog) {
    NavigableSet<Long> left = new TreeSet<>(backlog.commits());
    LongStream.range(1, backlog.allBefore()).forEach(left::add);
    while (!left.isEmpty()) {
      SortedSet<Long> page = left.headSet(left.first() + OwnerJournal.PAGE);
      overwritePage(journal, page, backlog);
      page.clear();
    }
  }

  private static void overwritePage(
      OwnerJournal journal, SortedSet<Long> condemned, Backlog backlog) {
    long first = condemned.first();
    Store store = journal.store();
    List<byte[]> page = store.read(journal.name(), first, (int) (condemned.last() - first + 1));
    // A repair may have dropped an earlier erasure's marker. Its commits still name their key.
    page.stream()
        .limit(Math.max(0, backlog.allBefore() - first))
        .flatMap(payload -> JournalCodec.epochOf(payload).stream())
        .distinct()
        .filter(epoch -> epoch < backlog.allBefore())
        .forEach(journal::destroyKey);
    Map<Long, byte[]> tombstones = new HashMap<>();
    for (long sequence : condemned) {
      byte[] payload =
          sequence - first < page.size() ? page.get((int) (sequence - first)) : new byte[0];
      if (payload.length == 0) {
        store.append(journal.name(), sequence, JournalCodec.filler());
      }
      JournalCodec.tombstoneOf(payload).ifPresent(tombstone -> tombstones.put(sequence, tombstone));
    }
    if (!tombstones.isEmpty()) {
      store.overwrite(journal.name(), tombstones);
    }
  }

  /**
   * Returns the keys of the blobs that may hold what was erased. After a small erasure those are
   * its items' vectors, the segments, and the messages of windows, of which a failed write may have
   * left a copy.
   */
  private static List<String> suspectBlobs(OwnerJournal journal, Backlog backlog) {
    return backlog
        .suspects()
        .map(serials -> serials.stream().map(Names::vectorBlobs))
        .map(
            vectors ->
                Stream.concat(Stream.of(Names.WINDOW_BLOBS, Names.SEGMENT_BLOBS), vectors).toList())
        .flatMap(prefixes -> StoreExtras.of(journal.store()).blobKeys(journal.name(), prefixes))
        .orElseGet(() -> journal.store().blobKeys(journal.name()));
  }

  /**
   * Also deletes the blobs that crashes and lost commits left behind. It spares those of the
   * journal's next slot, which may belong to a write in flight, and returns whether there were any.
   */
  private static boolean deleteUnusedBlobs(OwnerJournal journal, List<String> stored) {
    Map<Boolean, List<String>> byIsInFlight =
        journal.read(
            state -> {
              long next = journal.sequence() + 1;
              return stored.stream()
                  .filter(key -> !isUsed(key, state))
                  .collect(groupingBy(key -> Serials.sequenceOf(Names.serialOfBlob(key)) == next));
            });
    List<String> unused = byIsInFlight.getOrDefault(false, List.of());
    if (!unused.isEmpty()) {
      // A catalog entry is written after its vectors, so a leftover vector blob is how we find an
      // entry that was written after the erasure.
      List<Long> listed =
          unused.stream().filter(Names::isVectorBlob).map(Names::serialOfBlob).toList();
      StoreExtras.of(journal.store())
          .catalog()
          .ifPresent(catalog -> catalog.delete(journal.name(), listed));
      journal.store().deleteBlobs(journal.name(), unused);
    }
    return byIsInFlight.containsKey(true);
  }

  static boolean isUsed(String blob, OwnerState state) {
    if (Names.isCheckpointBlob(blob)) {
      return state.needsCheckpointBlob(blob);
    }
    return Names.isVectorBlob(blob)
        ? state.holds(Names.serialOfBlob(blob))
        : state.windows().names(blob);
  }
}
