package dev.engram4j.internal.admin;

import dev.engram4j.admin.ProgressListener;
import dev.engram4j.admin.VerifyResult;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.OwnerFailures;
import dev.engram4j.internal.support.Stage;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole store to find damage and, if asked, drops what is damaged so that the rest opens.
 */
final class Verify {
  private static final int BLOB_BATCH = 200;

  private record VerifyReport(
      int owners, List<String> problems, List<String> repairs, boolean isByChecksumOnly)
      implements VerifyResult {}

  private final Store store;
  private final @Nullable KeyProvider keys;
  private final boolean repairs;
  private final OwnerCache owners;
  private final ProgressListener listener;
  private final List<String> problems = new ArrayList<>();
  private final List<String> dropped = new ArrayList<>();

  /** Changes nothing unless it {@code repairs}. An encrypted store is repaired only with keys. */
  Verify(Store store, @Nullable KeyProvider keys, boolean repairs, ProgressListener listener) {
    this.store = store;
    this.keys = keys;
    this.repairs = repairs;
    this.listener = listener;
    this.owners = OwnerCache.forMaintenance(store, keys);
  }

  VerifyResult run() {
    boolean isByChecksumOnly = checkManifest() && keys == null;
    List<String> journals = Inventory.journalsOf(store);
    OwnerFailures failures = new OwnerFailures();
    Stage stage = Stage.begin(listener, repairs ? "Repairing" : "Verifying", journals.size());
    for (String journal : journals) {
      var unused = failures.attempt(() -> check(journal, isByChecksumOnly, stage));
      stage.advance(1);
    }
    problems.addAll(failures.messages());
    return new VerifyReport(
        journals.size(), List.copyOf(problems), List.copyOf(dropped), isByChecksumOnly);
  }

  /** Returns whether the store is encrypted. */
  private boolean checkManifest() {
    Optional<String> damage = Manifest.damage(store);
    if (damage.isPresent()) {
      if (repairs) {
        Manifest.reset(store);
      }
      report(
          "the manifest " + damage.get(),
          "The next memory to open the store sets its embedder and its keys anew.");
      return false;
    }
    boolean isEncrypted = Inventory.manifestOf(store).keyCheck() != null;
    if (isEncrypted && (keys != null || repairs)) {
      Manifest.admit(store, null, keys);
    }
    return isEncrypted;
  }

  private boolean check(String name, boolean isByChecksumOnly, Stage stage) {
    JournalCheck check = JournalCheck.of(store, name, keys);
    if (check.locked().isPresent() && !isByChecksumOnly) {
      problems.add(
          "The commits of " + check.owner() + " cannot be decrypted. " + check.locked().get());
      return false;
    }
    Map<String, String> blobs = damagedBlobs(name, stage);
    Map<Long, String> spans =
        repairs && !check.damaged().isEmpty()
            ? drop(owners.byName(name), check.damaged().keySet())
            : Map.of();
    if (repairs && !blobs.isEmpty()) {
      store.deleteBlobs(name, blobs.keySet());
    }
    check
        .damaged()
        .keySet()
        .forEach(sequence -> report(check.finding(sequence), spans.getOrDefault(sequence, "")));
    blobs.forEach(
        (key, finding) ->
            report("the blob " + key + " of " + check.owner() + " " + finding, contentOf(key)));
    return true;
  }

  private static String contentOf(String blob) {
    if (Names.isCheckpointBlob(blob)) {
      return "It held a part of the journal's checkpoint, which is made again.";
    }
    return Names.isVectorBlob(blob)
        ? "It held vectors, which are made again."
        : "It held a message of a window.";
  }

  /**
   * Erases damaged commits as any others, which takes their blobs along and reaches the instances
   * that are running. Returns what can be said of when each was written.
   */
  private static Map<Long, String> drop(OwnerJournal journal, Set<Long> commits) {
    journal.upkeepRegardless(
        (state, change) -> {
          var reach = new Marker.Reach(Instant.now(), Set.of(Marker.Reach.DAMAGE));
          change.mark(new Marker.Items(Set.of(), Set.copyOf(commits), reach));
          return true;
        });
    // Notes quote their message, so those of a lost one go too.
    journal.upkeep(
        (state, change) ->
            Erasure.apply(
                state,
                change,
                new Selection(Fate.TIDY)
                    .add(
                        state
                            .stored(Notes.class)
                            .filter(notes -> state.said().byId(notes.id()).isEmpty())
                            .toList())));
    ErasureSweeper.finish(journal);
    return journal.read(
        state ->
            commits.stream()
                .collect(
                    Collectors.toMap(sequence -> sequence, sequence -> span(state, sequence))));
  }

  private static String span(OwnerState state, long sequence) {
    NavigableMap<Long, Episode> episodes = state.episodes().bySerial();
    Map.Entry<Long, Episode> before = episodes.lowerEntry(Serials.firstOf(sequence));
    Map.Entry<Long, Episode> after = episodes.ceilingEntry(Serials.firstOf(sequence));
    return "Whatever it held is gone: at most one write, made "
        + (before == null ? "first" : "after the episode of " + timeOf(before.getValue()))
        + (after == null ? "" : " and before the episode of " + timeOf(after.getValue()))
        + ".";
  }

  private static Instant timeOf(Episode episode) {
    return episode.time().truncatedTo(ChronoUnit.SECONDS);
  }

  private Map<String, String> damagedBlobs(String journal, Stage stage) {
    Map<String, String> damaged = new TreeMap<>();
    for (List<String> batch : Batches.of(store.blobKeys(journal), BLOB_BATCH)) {
      store
          .getBlobs(journal, batch)
          .forEach(
              (key, payload) ->
                  JournalCodec.damageIn(payload).ifPresent(finding -> damaged.put(key, finding)));
      stage.advance(0);
    }
    return damaged;
  }

  private void report(String finding, String consequence) {
    if (repairs) {
      dropped.add("Dropped: " + finding + ". " + consequence);
    } else {
      problems.add("Damaged: " + finding + ".");
    }
  }
}
