package dev.engram4j.internal.background;

import dev.engram4j.EngramException;
import dev.engram4j.internal.Embeddings;
import dev.engram4j.internal.journal.Entry;
import dev.engram4j.internal.owner.Change;
import dev.engram4j.internal.owner.Indexable;
import dev.engram4j.internal.owner.OwnerJournal;
import dev.engram4j.internal.owner.OwnerSearch;
import dev.engram4j.internal.owner.OwnerState;
import dev.engram4j.internal.recall.Vectors;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Embeds episodes and facts in order, stores their vectors, and notes how far it has come. */
public final class Indexing implements Task {
  private static final Logger log = LoggerFactory.getLogger(Indexing.class);

  private static final int BATCH = 64;
  private static final Duration LEASE = Duration.ofSeconds(30);
  private static final Duration SLICE = Duration.ofMillis(300);

  private final Embeddings embeddings;
  private final Store store;
  private final @Nullable Catalog catalog;
  private final Claims claims;
  private final LiveTurns turns;
  private final String task;

  /** Takes the catalog to fill, if there is one and the store is not encrypted. */
  public Indexing(
      Embeddings embeddings,
      Store store,
      @Nullable Catalog catalog,
      Claims claims,
      LiveTurns turns) {
    this.embeddings = embeddings;
    this.store = store;
    this.catalog = catalog;
    this.claims = claims;
    this.turns = turns;
    this.task = embeddings.task();
  }

  /** Claims the indexing of a write along with it, which saves a commit. */
  public void claimWith(OwnerState state, Change change) {
    claims.claimIfFree(state, change, task, LEASE);
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.peek(state -> state.lastSerial() > state.progress(task));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    // A caller who waits takes the work over: repeating some of it only costs time.
    if (urgency != Urgency.FLUSHING && !holdsClaim(journal)) {
      Optional<Duration> wait =
          journal.write(
              (state, change) -> {
                if (state.lastSerial() > state.progress(task)) {
                  claimWith(state, change);
                }
                return claims.heldByOther(state, task);
              });
      if (wait.isPresent()) {
        return wait;
      }
    }
    List<Indexable> batch =
        journal.peek(state -> Indexable.after(state, state.progress(task), BATCH));
    Map<Long, Vectors> vectors =
        urgency == Urgency.FLUSHING ? embedAtOnce(journal, batch) : embedPolitely(journal, batch);
    List<Indexable> embedded =
        journal.read(
            state ->
                batch.stream()
                    .filter(
                        item -> vectors.containsKey(item.serial()) && state.holds(item.serial()))
                    .toList());
    save(journal, embedded, vectors);
    OwnerSearch.offer(journal, vectors);
    boolean more = journal.write((state, change) -> advance(state, change, vectors.keySet()));
    discardErased(journal, embedded);
    return more ? AGAIN : DONE;
  }

  private boolean holdsClaim(OwnerJournal journal) {
    return journal.peek(
        state ->
            state.claim(task).flatMap(claims::remaining).isPresent()
                && claims.heldByOther(state, task).isEmpty());
  }

  private Map<Long, Vectors> embedAtOnce(OwnerJournal journal, List<Indexable> batch) {
    Map<Long, Vectors> vectors = new HashMap<>();
    List<Indexable> fresh = new ArrayList<>();
    for (Indexable item : batch) {
      embeddings
          .kept(journal.owner(), item.role(), item.text())
          .ifPresentOrElse(kept -> vectors.put(item.serial(), kept), () -> fresh.add(item));
    }
    try {
      List<Vectors> embedded = embeddings.embed(fresh.stream().map(Indexing::textOf).toList());
      for (int i = 0; i < fresh.size(); i++) {
        vectors.put(fresh.get(i).serial(), embedded.get(i));
      }
    } catch (EngramException e) {
      log.debug("A batch could not be embedded; trying its texts one by one.", e);
      fresh.forEach(
          item -> vectors.put(item.serial(), embedAlone(journal, item, embeddings::embedNow)));
    }
    return vectors;
  }

  private Map<Long, Vectors> embedPolitely(OwnerJournal journal, List<Indexable> batch) {
    Map<Long, Vectors> vectors = new HashMap<>();
    long end = System.nanoTime() + SLICE.toNanos();
    for (Indexable item : batch) {
      vectors.put(
          item.serial(),
          embeddings
              .kept(journal.owner(), item.role(), item.text())
              .orElseGet(
                  () -> {
                    turns.yieldTo();
                    return embedAlone(journal, item, embeddings::embedInBackground);
                  }));
      if (System.nanoTime() - end > 0) {
        break;
      }
    }
    return vectors;
  }

  /** Gives up on a text only if the embedder refuses it twice and takes another in between. */
  private Vectors embedAlone(
      OwnerJournal journal, Indexable item, Function<String, Vectors> embedder) {
    try {
      return embedder.apply(textOf(item));
    } catch (EngramException first) {
      var unused = embedder.apply("probe");
    }
    try {
      return embedder.apply(textOf(item));
    } catch (EngramException second) {
      var unused = embedder.apply("probe");
      log.warn(
          "The embedder refuses a memory of {}, which can be found by keyword only. {}",
          journal.owner(),
          second.getMessage());
      return Embeddings.none();
    }
  }

  private static String textOf(Indexable item) {
    return Vectors.partToEmbed(item.role(), item.text());
  }

  private void save(OwnerJournal journal, List<Indexable> items, Map<Long, Vectors> vectors) {
    Map<String, byte[]> blobs = new HashMap<>();
    List<Catalog.Item> listed = new ArrayList<>();
    for (Indexable item : items) {
      Vectors found = Objects.requireNonNull(vectors.get(item.serial()));
      blobs.put(embeddings.blobKey(item.serial()), found.toBytes());
      float[] overall = catalog == null ? null : found.overall();
      if (overall != null) {
        listed.add(item.toCatalogItem(overall));
      }
    }
    journal.putBlobs(blobs);
    if (catalog != null && !listed.isEmpty()) {
      catalog.add(embeddings.id(), journal.name(), listed);
    }
  }

  /** Moves the mark up to the first item without vectors, and returns whether there is one. */
  private boolean advance(OwnerState state, Change change, Set<Long> embedded) {
    long before = state.progress(task);
    Optional<Indexable> next =
        Indexable.after(state, before, embedded.size() + 1).stream()
            .filter(item -> !embedded.contains(item.serial()))
            .findFirst();
    long upTo = next.map(item -> item.serial() - 1).orElse(state.lastSerial());
    if (upTo > before) {
      change.add(new Entry.Progress(task, upTo));
      next.ifPresent(item -> change.add(claims.claim(task, LEASE, 1)));
    }
    return next.isPresent();
  }

  /** Late work must not leave behind the vectors, or the text, of what was erased meanwhile. */
  private void discardErased(OwnerJournal journal, List<Indexable> saved) {
    List<Long> erased =
        journal.peek(
            state ->
                saved.stream()
                    .map(Indexable::serial)
                    .filter(serial -> !state.holds(serial))
                    .toList());
    if (!erased.isEmpty()) {
      if (catalog != null) {
        catalog.delete(journal.name(), erased);
      }
      store.deleteBlobs(journal.name(), erased.stream().map(embeddings::blobKey).toList());
      store.scrub();
    }
  }
}
