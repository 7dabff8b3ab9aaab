package dev.engram4j.internal.admin;

import dev.engram4j.EngramException;
import dev.engram4j.admin.CopyResult;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.embed.VectorCodec;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Stage;
import dev.engram4j.spi.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Makes one store hold the same bytes as another. It writes only the difference, so running it
 * again resumes it, and carries over what was written or erased since. It needs no keys.
 */
final class Copy {
  private static final int PAGE = 200;
  private static final int MAX_PASSES = 3;

  private record CopyReport(
      String target, int owners, long commits, long blobs, boolean isExact, List<String> skipped)
      implements CopyResult {}

  private final Store source;
  private final Store target;
  private final ProgressListener listener;
  private long commits;
  private long blobs;

  Copy(Store source, Store target, ProgressListener listener) {
    this.source = source;
    this.target = target;
    this.listener = listener;
  }

  /** Copies to a store that is empty, or holds an earlier copy and nothing else. */
  CopyResult run() {
    Manifest manifest = Inventory.manifestOf(source);
    List<String> journals = Inventory.journalsOf(source);
    // Before any write, refuse a target whose journals do not start as those of the source do.
    for (String journal : Inventory.journalsOf(target)) {
      List<byte[]> first = source.read(journal, 1, 1);
      if (!journals.contains(journal)
          || first.stream().anyMatch(commit -> JournalCodec.damageIn(commit).isEmpty())) {
        erasedSince(journal, 1, first, target.read(journal, 1, 1));
      }
    }
    Manifest.update(target, earlier -> manifest);

    boolean isExact = true;
    Stage stage = Stage.begin(listener, "Copying", journals.size());
    List<String> skipped = new ArrayList<>();
    for (String journal : journals) {
      // A damaged journal is left out whole. A copy of only its start would look like a sound
      // owner, and would bring back what was erased later.
      JournalCheck check = JournalCheck.of(source, journal, null);
      if (check.damaged().isEmpty()) {
        isExact &= copyUntilEqual(journal, stage);
      } else {
        skipped.add(check.finding(check.damaged().firstKey()));
      }
      stage.advance(1);
    }
    target.scrub();

    String embedder = manifest.embedder();
    if (embedder != null && manifest.keyCheck() == null) {
      StoreExtras.of(target)
          .catalog()
          .filter(Catalog::isKept)
          .ifPresent(catalog -> fill(catalog, embedder));
    }
    isExact &= journals.equals(Inventory.journalsOf(source));
    return new CopyReport(
        target.location(),
        journals.size() - skipped.size(),
        commits,
        blobs,
        isExact,
        List.copyOf(skipped));
  }

  /**
   * Copies a journal until a pass finds no difference, which verifies the copy. Returns false if
   * the source keeps changing.
   */
  private boolean copyUntilEqual(String journal, Stage stage) {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      long before = commits + blobs;
      copyCommits(journal, stage);
      copyBlobs(journal, stage);
      if (commits + blobs == before) {
        return true;
      }
    }
    return false;
  }

  private void copyCommits(String journal, Stage stage) {
    for (long from = 1; ; from += PAGE) {
      List<byte[]> held = target.read(journal, from, PAGE);
      List<byte[]> wanted = source.read(journal, from, PAGE);
      Map<Long, byte[]> tombstones = erasedSince(journal, from, wanted, held);
      target.overwrite(journal, tombstones);
      target.appendAll(journal, from + held.size(), wanted.subList(held.size(), wanted.size()));
      commits += tombstones.size() + wanted.size() - held.size();
      stage.advance(0);
      if (wanted.size() < PAGE) {
        return;
      }
    }
  }

  /** Returns the source's tombstones that the target lacks, and refuses any other difference. */
  private Map<Long, byte[]> erasedSince(
      String journal, long from, List<byte[]> wanted, List<byte[]> held) {
    Map<Long, byte[]> tombstones = new HashMap<>();
    for (int i = 0; i < held.size(); i++) {
      if (i < wanted.size() && Arrays.equals(wanted.get(i), held.get(i))) {
        continue;
      }
      if (i >= wanted.size() || !JournalCodec.isTombstoneOf(wanted.get(i), held.get(i))) {
        throw EngramException.permanent(
            "%s holds memories that %s does not (commit %s of %s)."
                    .formatted(target.location(), source.location(), from + i, journal)
                + " Copy to an empty store, or use export and import to combine the two.",
            null);
      }
      tombstones.put(from + i, wanted.get(i));
    }
    return tombstones;
  }

  private void copyBlobs(String journal, Stage stage) {
    List<String> wanted = source.blobKeys(journal);
    Set<String> held = new HashSet<>(target.blobKeys(journal));

    List<String> gone = new ArrayList<>(held);
    gone.removeAll(new HashSet<>(wanted));
    // Removes a memory from the catalog only when it has no vectors left, of any embedder.
    Set<Long> unlisted = serialsOfVectors(gone);
    unlisted.removeAll(serialsOfVectors(wanted));
    StoreExtras.of(target).catalog().ifPresent(catalog -> catalog.delete(journal, unlisted));
    target.deleteBlobs(journal, gone);
    blobs += gone.size();

    for (List<String> batch : Batches.of(wanted, PAGE)) {
      // A key may be listed although an interrupted copy wrote only part of its blob.
      Set<String> whole =
          target.getBlobs(journal, batch.stream().filter(held::contains).toList()).keySet();
      Map<String, byte[]> missing =
          source.getBlobs(journal, batch.stream().filter(key -> !whole.contains(key)).toList());
      // Nothing reads a damaged blob, and a vector is made again.
      missing = new HashMap<>(missing);
      missing.values().removeIf(payload -> JournalCodec.damageIn(payload).isPresent());
      target.putBlobs(journal, missing);
      blobs += missing.size();
      stage.advance(0);
    }
  }

  private static Set<Long> serialsOfVectors(List<String> keys) {
    Set<Long> serials = new HashSet<>();
    keys.stream().filter(Names::isVectorBlob).map(Names::serialOfBlob).forEach(serials::add);
    return serials;
  }

  private void fill(Catalog catalog, String embedder) {
    Inventory inventory = new Inventory(target, null, listener);
    Stage stage = Stage.begin(listener, "Filling the catalog", inventory.memories());
    inventory.forEach(
        (journal, memories) -> {
          for (List<Indexable> batch : Batches.of(memories, PAGE)) {
            catalog.add(embedder, journal.name(), items(journal, batch, embedder));
            stage.advance(batch.size());
          }
        });
  }

  private static List<Catalog.Item> items(
      OwnerJournal journal, List<Indexable> memories, String embedder) {
    String tag = Names.embedderTag(embedder);
    Function<Indexable, String> keyOf = memory -> Names.vectorBlob(memory.serial(), tag);
    Map<String, byte[]> blobs = journal.getBlobs(memories.stream().map(keyOf).toList());
    List<Catalog.Item> items = new ArrayList<>();
    for (Indexable memory : memories) {
      Optional.ofNullable(blobs.get(keyOf.apply(memory)))
          .flatMap(blob -> VectorCodec.read(blob, memory.text()))
          .map(Vectors::overall)
          .ifPresent(vector -> items.add(memory.toCatalogItem(vector)));
    }
    return items;
  }
}
