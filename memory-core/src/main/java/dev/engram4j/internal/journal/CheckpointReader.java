package dev.engram4j.internal.journal;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.spi.store.Store;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds a state from a checkpoint. The result is that of an instance which is behind, so the
 * journal's tail must follow before it is used. What a checkpoint lacks is read from the journal.
 */
record CheckpointReader(
    Store store, String journal, MemoryScope owner, JournalCodec codec, Workers workers) {
  private static final Logger log = LoggerFactory.getLogger(CheckpointReader.class);

  /** The {@linkplain Segment#size size} of the segments that are asked for in one call. */
  private static final int BATCH_SIZE = 1_600;

  /** Returns the head, unless there is none that can be read. */
  Optional<CheckpointHead> head() {
    String key = Names.HEAD_BLOB;
    return open(key, store.getBlobs(journal, List.of(key)).get(key))
        .map(content -> CheckpointHead.fromBytes(content, owner));
  }

  /** Returns nothing if a commit that the checkpoint lacks cannot be read from the journal. */
  Optional<OwnerState> restore(CheckpointHead head) {
    OwnerState state = new OwnerState(head.epoch(), head.recent());
    Optional<NavigableMap<Long, List<Entry>>> loose = ranges().read(head.loose());
    if (loose.isEmpty()) {
      return Optional.empty();
    }
    NavigableMap<Long, List<Entry>> next = loose.get();
    boolean isWhole =
        workers.ahead(
            Batches.of(head.segments(), Integer.MAX_VALUE, BATCH_SIZE, Segment::size),
            batch -> read(batch, state.checkpoint()),
            commits -> {
              commits.ifPresent(next::putAll);
              commits.ifPresent(some -> apply(next.headMap(some.lastKey(), true), state));
              return commits.isPresent();
            });
    apply(next, state);
    state.resume(head);
    return Optional.of(state).filter(any -> isWhole);
  }

  private static void apply(Map<Long, List<Entry>> commits, OwnerState state) {
    commits.forEach((sequence, entries) -> state.apply(sequence, new Commit(null, entries)));
    commits.clear();
  }

  private Optional<NavigableMap<Long, List<Entry>>> read(List<Segment> batch, Segments found) {
    Map<String, byte[]> blobs =
        store.getBlobs(journal, batch.stream().map(Segment::commitsBlob).toList());
    NavigableMap<Long, List<Entry>> commits = new TreeMap<>();
    for (Segment segment : batch) {
      String key = segment.commitsBlob();
      Optional<NavigableMap<Long, List<Entry>>> own =
          open(key, blobs.get(key)).map(bytes -> Packing.readCommits(Deflated.read(bytes), owner));
      if (own.isEmpty()) {
        found.spoil(key);
        found.spoil(Names.HEAD_BLOB);
        own =
            ranges().read(LongStream.rangeClosed(segment.first(), segment.last()).boxed().toList());
      }
      if (own.isEmpty()) {
        return own;
      }
      commits.putAll(own.get());
    }
    return Optional.of(commits);
  }

  private Optional<byte[]> open(String key, byte @Nullable [] payload) {
    try {
      return Optional.ofNullable(payload).map(bytes -> codec.decodeBlob(key, bytes));
    } catch (DamageException | EngramException e) {
      // If it is the key that is wrong, the journal will tell.
      log.debug("The blob {} of the journal {} cannot be read.", key, journal, e);
      return Optional.empty();
    }
  }

  private CommitRanges ranges() {
    return new CommitRanges(store, journal, codec);
  }
}
