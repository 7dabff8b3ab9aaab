package dev.engram4j.internal.tasks;

import dev.engram4j.EngramException;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Calibrator;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.SharedCalls;
import dev.engram4j.internal.embed.VectorCodec;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.journal.BoundedSearchIndex.Coverage;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.LiveTurns;
import dev.engram4j.internal.text.Range;
import dev.engram4j.spi.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Embeds memories and stores their vectors, for {@link Indexing}. */
public final class VectorWriter {
  private static final Logger log = LoggerFactory.getLogger(VectorWriter.class);
  private static final int BATCH = 64;

  /** So many items fill all the calls that a remote embedder gets at once. */
  private static final int REMOTE_BATCH = 256;

  /**
   * Stands for the vectors of a text that the embedder will not take. Nothing is stored for it, so
   * it is tried again after its owner's next load: the failure may have been a passing one.
   */
  private static final Vectors REFUSED = Embeddings.none();

  private static final Duration SLICE = Duration.ofMillis(300);

  private final Embeddings embeddings;
  private final Calibrator calibrator;
  private final Store store;
  private final @Nullable Catalog catalog;
  private final LiveTurns turns;
  private final SharedCalls remote;

  /** Items of one incarnation of a state, and which vectors they are to get. */
  record Order(long incarnation, List<Indexable> items, boolean wholes, boolean sentences) {}

  /** The items that have been dealt with, and their vectors by serial. */
  private record Made(Set<Long> serials, Map<Long, Vectors> wholes, Map<Long, Vectors> sentences) {}

  /** Takes the catalog to fill, if there is one and the store is not encrypted. */
  public VectorWriter(
      Embeddings embeddings,
      Calibrator calibrator,
      Store store,
      @Nullable Catalog catalog,
      LiveTurns turns) {
    this.embeddings = embeddings;
    this.calibrator = calibrator;
    this.store = store;
    this.catalog = catalog;
    this.turns = turns;
    this.remote = new SharedCalls(embeddings::embedInBackground);
  }

  public Calibrator calibrator() {
    return calibrator;
  }

  LiveTurns turns() {
    return turns;
  }

  /** Returns the most items that an order should have. */
  int batch() {
    return embeddings.isInProcess() ? BATCH : REMOTE_BATCH;
  }

  public Embeddings embeddings() {
    return embeddings;
  }

  /**
   * Embeds the items of an order and stores their vectors. With a model in process, it stops early
   * once its slice of time is over, unless a flush is waiting.
   *
   * @param then is given the serials that were dealt with, and must catch up on the journal
   */
  <T> T write(OwnerJournal journal, Order order, Urgency urgency, Function<Set<Long>, T> then) {
    Made made = new Made(new HashSet<>(), new HashMap<>(), new HashMap<>());
    if (!embeddings.isInProcess()) {
      embed(journal, order.items(), order, remote::embed, made);
    } else if (urgency == Urgency.FLUSHING) {
      embed(journal, order.items(), order, embeddings::embed, made);
    } else {
      embedPolitely(journal, order, made);
    }
    List<Indexable> embedded =
        journal.read(
            state ->
                order.items().stream()
                    .filter(item -> state.incarnation() == order.incarnation())
                    .filter(
                        item ->
                            made.serials().contains(item.serial()) && state.holds(item.serial()))
                    .toList());
    save(journal, embedded, made);
    try {
      offer(journal, order, made);
      return then.apply(made.serials());
    } finally {
      discardErased(journal, embedded);
    }
  }

  /** Hands fresh vectors to the owner's index, if it has one, so that it need not fetch them. */
  private void offer(OwnerJournal journal, Order order, Made made) {
    Calibration current = calibrator.get();
    journal.changeIndex(
        (state, bounded) -> {
          if (bounded.index().isPresent() && state.incarnation() == order.incarnation()) {
            bounded.update(state, current, true);
            bounded.attach(Coverage.SENTENCES, made.sentences());
            bounded.attach(Coverage.WHOLE, made.wholes());
          }
        });
  }

  /** Deletes the vectors of items, and their records in the catalog. */
  void delete(OwnerJournal journal, List<Long> serials) {
    if (catalog != null) {
      catalog.delete(journal.name(), serials);
    }
    store.deleteBlobs(
        journal.name(),
        serials.stream()
            .flatMap(
                serial -> Stream.of(embeddings.blobKey(serial), embeddings.sentenceBlobKey(serial)))
            .toList());
  }

  /** Takes one item at a time, between turns, until its slice of time is over. */
  private void embedPolitely(OwnerJournal journal, Order order, Made made) {
    long end = System.nanoTime() + SLICE.toNanos();
    for (Indexable item : order.items()) {
      embed(
          journal,
          List.of(item),
          order,
          texts -> {
            turns.yieldTo();
            return embeddings.embedInBackground(texts);
          },
          made);
      if (System.nanoTime() - end > 0) {
        break;
      }
    }
  }

  private void embed(
      OwnerJournal journal,
      List<Indexable> items,
      Order order,
      Function<List<String>, List<Vectors>> embedder,
      Made made) {
    List<String> texts = new ArrayList<>();
    Map<Long, List<Range>> sentences = new HashMap<>();
    for (Indexable item : items) {
      if (order.wholes() && item.isEmbeddedWhole()) {
        embeddings
            .kept(journal.owner(), item.role(), item.text())
            .ifPresentOrElse(
                kept -> made.wholes().put(item.serial(), kept), () -> texts.add(textOf(item)));
      }
      List<Range> ranges = order.sentences() ? item.sentences() : List.of();
      ranges.forEach(range -> texts.add(range.of(item.text())));
      sentences.put(item.serial(), ranges);
    }
    Iterator<Vectors> vectors = embedAll(journal, texts, embedder).iterator();
    for (Indexable item : items) {
      if (order.wholes() && item.isEmbeddedWhole()) {
        made.wholes().computeIfAbsent(item.serial(), serial -> vectors.next());
        made.wholes().remove(item.serial(), REFUSED);
      }
      List<Range> ranges = sentences.getOrDefault(item.serial(), List.of());
      if (!ranges.isEmpty()) {
        List<Vectors> ofEach = Stream.generate(vectors::next).limit(ranges.size()).toList();
        if (!ofEach.contains(REFUSED)) {
          made.sentences().put(item.serial(), Vectors.ofSentences(ranges, ofEach));
        }
      }
      made.serials().add(item.serial());
    }
  }

  private List<Vectors> embedAll(
      OwnerJournal journal, List<String> texts, Function<List<String>, List<Vectors>> embedder) {
    List<Vectors> vectors = new ArrayList<>();
    for (List<String> batch :
        Batches.of(texts, embeddings.isInProcess() ? BATCH : Integer.MAX_VALUE)) {
      try {
        vectors.addAll(embedder.apply(batch));
      } catch (EngramException e) {
        log.debug("A batch could not be embedded; trying its texts one by one.", e);
        // A shared call would blame a text for another's fault.
        Function<List<String>, List<Vectors>> alone =
            embeddings.isInProcess() ? embedder : remote::embedApart;
        batch.forEach(text -> vectors.add(embedAlone(journal, text, alone)));
      }
    }
    return vectors;
  }

  /**
   * Embeds one text. If the embedder rejects it twice while it accepts others, the text is at fault
   * and gets no vectors.
   */
  private static Vectors embedAlone(
      OwnerJournal journal, String text, Function<List<String>, List<Vectors>> embedder) {
    for (int attempt = 1; ; attempt++) {
      try {
        return embedder.apply(List.of(text)).get(0);
      } catch (EngramException refusal) {
        var unused = embedder.apply(List.of("probe"));
        if (attempt == 2) {
          log.warn(
              "The embedder refuses a memory of {}, which can be found by keyword only until it is tried again. {}",
              journal.owner(),
              refusal.getMessage());
          return REFUSED;
        }
      }
    }
  }

  private static String textOf(Indexable item) {
    return Vectors.partToEmbed(item.role(), item.text());
  }

  private void save(OwnerJournal journal, List<Indexable> items, Made made) {
    Map<String, byte[]> blobs = new HashMap<>();
    List<Catalog.Item> listed = new ArrayList<>();
    for (Indexable item : items) {
      Vectors sentences = made.sentences().get(item.serial());
      if (sentences != null) {
        blobs.put(
            embeddings.sentenceBlobKey(item.serial()), VectorCodec.write(sentences, item.text()));
      }
      Vectors whole = made.wholes().get(item.serial());
      if (whole != null) {
        blobs.put(embeddings.blobKey(item.serial()), VectorCodec.write(whole, item.text()));
      }
      float[] overall = catalog == null || whole == null ? null : whole.overall();
      if (overall != null) {
        listed.add(item.toCatalogItem(overall));
      }
    }
    journal.putBlobs(blobs);
    if (catalog != null && !listed.isEmpty()) {
      catalog.add(embeddings.id(), journal.name(), listed);
    }
  }

  /** Late work must not leave behind the vectors, or the text, of what was erased meanwhile. */
  private void discardErased(OwnerJournal journal, List<Indexable> saved) {
    List<Long> erased =
        journal.readCached(
            state ->
                saved.stream()
                    .map(Indexable::serial)
                    .filter(serial -> !state.holds(serial))
                    .toList());
    if (!erased.isEmpty()) {
      delete(journal, erased);
      store.scrub();
    }
  }
}
