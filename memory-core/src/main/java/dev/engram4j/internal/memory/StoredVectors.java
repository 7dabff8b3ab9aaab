package dev.engram4j.internal.memory;

import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.VectorCodec;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.journal.BoundedSearchIndex.Coverage;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The vectors of some items, as one call has read them from the store. */
public final class StoredVectors {
  /** Sentences come first, or they would borrow their episode's vectors only to give them up. */
  public static final List<Coverage> ALL = List.of(Coverage.SENTENCES, Coverage.WHOLE);

  private final List<Indexable> items;
  private final List<Coverage> coverages;
  private final Map<Coverage, Map<Long, Vectors>> found = new EnumMap<>(Coverage.class);

  private StoredVectors(List<Indexable> items, List<Coverage> coverages) {
    this.items = items;
    this.coverages = coverages;
  }

  public static StoredVectors read(
      OwnerJournal journal,
      Embeddings embeddings,
      List<Coverage> coverages,
      List<Indexable> items) {
    List<String> keys = new ArrayList<>();
    for (Coverage coverage : coverages) {
      items.forEach(item -> keyOf(item, coverage, embeddings).ifPresent(keys::add));
    }
    Map<String, byte[]> blobs = journal.getBlobs(keys);
    StoredVectors read = new StoredVectors(items, coverages);
    for (Coverage coverage : coverages) {
      for (Indexable item : items) {
        decode(item, coverage, keyOf(item, coverage, embeddings).map(blobs::get))
            .ifPresent(vectors -> read.of(coverage).put(item.serial(), vectors));
      }
    }
    return read;
  }

  /** Returns the vectors by serial, without those that must be made again. */
  public Map<Long, Vectors> of(Coverage coverage) {
    return found.computeIfAbsent(coverage, first -> new LinkedHashMap<>());
  }

  /** Returns whether an item has all the vectors that were asked for. */
  public boolean has(long serial) {
    return coverages.stream().allMatch(coverage -> of(coverage).containsKey(serial));
  }

  /** Gives the vectors to the owner's index, unless its state has started over. */
  public void attachTo(OwnerJournal journal, long incarnation) {
    journal.changeIndex(
        (state, bounded) -> {
          if (state.incarnation() == incarnation) {
            items.forEach(item -> bounded.wake(item.serial()));
            for (Coverage coverage : coverages) {
              bounded.attach(coverage, of(coverage));
              items.forEach(item -> bounded.spoil(coverage, item.serial()));
            }
          }
        });
    if (!items.stream().map(Indexable::serial).allMatch(this::has)) {
      journal.askForUpkeep();
    }
  }

  private static Optional<String> keyOf(Indexable item, Coverage coverage, Embeddings embeddings) {
    if (coverage == Coverage.WHOLE) {
      return Optional.of(embeddings.blobKey(item.serial()));
    }
    return item.mayHaveSentences()
        ? Optional.of(embeddings.sentenceBlobKey(item.serial()))
        : Optional.empty();
  }

  /** An episode of one sentence has no blob for it. */
  private static Optional<Vectors> decode(
      Indexable item, Coverage coverage, Optional<byte[]> blob) {
    if (blob.isPresent()) {
      return VectorCodec.read(blob.get(), item.text());
    }
    return coverage == Coverage.SENTENCES && item.sentences().isEmpty()
        ? Optional.of(Embeddings.none())
        : Optional.empty();
  }
}
