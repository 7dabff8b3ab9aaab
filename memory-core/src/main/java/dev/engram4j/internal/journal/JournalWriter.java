package dev.engram4j.internal.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a plan on the latest state and appends its commit, until no other writer is quicker. */
final class JournalWriter {
  private static final Logger log = LoggerFactory.getLogger(JournalWriter.class);
  private static final int MAX_CONFLICTS = 200;

  private final OwnerJournal journal;
  private final ViewSource reader;
  private final JournalCodec codec;
  private final OwnerCache cache;

  /** Held from a plan's decision to its append, so that this instance's writers never collide. */
  private final Lock writing = new ReentrantLock();

  private record Decision<T>(
      HotView view, HotView.Tip after, long epoch, CommitBuilder change, T result) {}

  JournalWriter(OwnerJournal journal, ViewSource reader, JournalCodec codec, OwnerCache cache) {
    this.journal = journal;
    this.reader = reader;
    this.codec = codec;
    this.cache = cache;
  }

  <T> T write(MemoryScope scope, Plan<T> plan) {
    HotView.Tip before = reader.view().tip();
    writing.lock();
    try {
      for (int conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
        reader.beforeChange();
        Decision<T> decision =
            journal.lend(reader.fetch(), (view, state) -> decide(view, state, scope, plan));
        if (decision.change().isEmpty() || append(decision)) {
          return decision.result();
        }
        long longestPause = TimeUnit.MILLISECONDS.toNanos(Math.min(conflicts, 20));
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1 + longestPause));
      }
      throw EngramException.retryable(
          "Other writers to %s won %s times in a row. Try again."
              .formatted(journal.owner(), MAX_CONFLICTS),
          null);
    } finally {
      writing.unlock();
      if (!reader.view().tip().equals(before)) {
        cache.advanced(journal);
      }
    }
  }

  private <T> Decision<T> decide(HotView view, OwnerState state, MemoryScope scope, Plan<T> plan) {
    HotView.Tip tip = view.tip();
    CommitBuilder change = new CommitBuilder(tip.sequence() + 1, scope, cache);
    T result = plan.decide(state, change);
    change.nameOwner(state);
    return new Decision<>(view, tip, state.epoch(), change, result);
  }

  /** Returns false if another writer has taken the slot. */
  @GuardedBy("writing")
  private boolean append(Decision<?> decision) {
    HotView.Tip after = decision.after();
    CommitBuilder change = decision.change();
    long sequence = after.sequence() + 1;
    if (sequence == 1) {
      cache.beforeFirstCommit();
    }
    Commit commit = new Commit(change.marker, List.copyOf(change.entries));
    byte[] payload = codec.encode(decision.epoch(), sequence, commit);
    Map<String, byte[]> blobs = new HashMap<>();
    change.blobs.forEach(
        (key, message) -> blobs.put(key, WindowMessageCodec.write(cache.storable(message))));
    journal.putBlobs(decision.epoch(), blobs);
    Store store = change.marker == null ? cache.store() : cache.store().forErasure();
    boolean won =
        after.position().isPresent()
            ? store.append(journal.name(), after.position().get(), payload)
            : store.append(journal.name(), sequence, payload);
    if (!won && !wasErasedOnArrival(sequence, payload)) {
      discard(blobs.keySet());
      return false;
    }
    apply(decision, payload, commit);
    discard(change.obsoleteBlobs);
    return true;
  }

  private void apply(Decision<?> decision, byte[] payload, Commit commit) {
    HotView view = decision.view();
    try {
      view.change(
          state -> {
            if (view.tip().equals(decision.after())) {
              view.apply(
                  decision.after(),
                  List.of(payload),
                  List.of(new Decoded(commit, false, null)),
                  codec);
              decision
                  .change()
                  .blobs
                  .forEach((key, message) -> state.windows().cache(key, Optional.of(message)));
            }
          });
      reader.afterAppend(view);
    } catch (HotView.HandedOver e) {
      log.debug(
          "A turn of {} did not wait for this write, which the next load will find.",
          journal.owner());
    }
  }

  /**
   * Returns whether our commit did land. If a reply is lost and the store repeats the append, an
   * erasure may have replaced the commit with its tombstone in between, so that the repeat looks
   * lost.
   */
  private boolean wasErasedOnArrival(long sequence, byte[] payload) {
    Position ours = Position.of(sequence, payload).orElseThrow();
    return cache.store().read(journal.name(), sequence, 1).stream().anyMatch(ours::matches);
  }

  /**
   * Deletes unused blobs. A failure is only logged, since the write's outcome is settled by now.
   */
  private void discard(Collection<String> blobs) {
    try {
      if (!blobs.isEmpty()) {
        cache.store().deleteBlobs(journal.name(), blobs);
      }
    } catch (EngramException e) {
      log.warn(
          "Could not delete {} unused messages of {}; the owner's next erasure will.",
          blobs.size(),
          journal.owner(),
          e);
    }
  }
}
