package dev.engram4j.internal.embed;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.support.TimeLimit;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The embedder as the engine uses it. It keeps the vectors of recent queries for a while, so that a
 * user's message is embedded once for both the read and the write.
 */
public final class Embeddings {
  private static final long RECENT_BYTES = 8 << 20;
  private static final String TASK = "index:";
  private static final Embedding NOTHING = Embedding.of(List.of(), List.of());

  private record Said(MemoryScope owner, String text) {}

  private final Embedder embedder;
  private final @Nullable TimeLimit limit;
  private final String id;
  private final String tag;
  private final String task;
  private final String sentenceTask;
  private volatile int dimensions;
  private volatile boolean isDefaultModel;
  private final Cache<Said, Vectors> recent =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterWrite(Duration.ofMinutes(5))
          .maximumWeight(RECENT_BYTES)
          .<Said, Vectors>weigher((said, vectors) -> 4_000 + 20 * said.text().length())
          .build();

  /** Calls the embedder on the caller's thread, however long it takes. */
  public Embeddings(Embedder embedder) {
    this(embedder, null);
  }

  public Embeddings(Embedder embedder, @Nullable TimeLimit limit) {
    this.limit = limit;
    this.embedder = embedder;
    this.id = Limits.id("embedder's id", embedder.id());
    this.tag = Names.embedderTag(id);
    this.task = TASK + tag;
    this.sentenceTask = "sentences:" + tag;
  }

  public String id() {
    return id;
  }

  public boolean isInProcess() {
    return embedder.isInProcess();
  }

  /** Returns the words with which an error message about this embedder starts. */
  String name() {
    return "The embedder " + Quoting.quote(id);
  }

  /** Returns the name under which journals note this embedder's progress. */
  public String task() {
    return task;
  }

  /** Returns whether a name is the {@link #task} of any embedder. */
  public static boolean isTask(String name) {
    return name.startsWith(TASK);
  }

  /** Returns the name under which journals note how far sentences have been embedded. */
  public String sentenceTask() {
    return sentenceTask;
  }

  /** Returns the length of the embedder's vectors, or 0 until it has made one. */
  int dimensions() {
    return dimensions;
  }

  /** Returns whether its vectors have shown it to be the default model, under whatever id. */
  boolean isDefaultModel() {
    return isDefaultModel;
  }

  public String sentenceBlobKey(long serial) {
    return Names.sentenceBlob(serial, tag);
  }

  public String blobKey(long serial) {
    return Names.vectorBlob(serial, tag);
  }

  /** Embeds a text that may soon be wanted again. */
  Vectors embedAndKeep(MemoryScope owner, Role role, String text, Duration patience) {
    Said said = new Said(owner, Vectors.partToEmbed(role, text));
    Vectors vectors = embedNow(said.text(), patience);
    recent.put(said, vectors);
    return vectors;
  }

  /** Returns the vectors of a text that was embedded a moment ago. */
  public Optional<Vectors> kept(MemoryScope owner, Role role, String text) {
    return Optional.ofNullable(
        recent.getIfPresent(new Said(owner, Vectors.partToEmbed(role, text))));
  }

  /** Drops an owner's recent texts from the heap. */
  public void forget(MemoryScope owner) {
    recent.asMap().keySet().removeIf(said -> said.owner().equals(owner));
  }

  /** Embeds texts as they are, in one call. */
  public List<Vectors> embed(List<String> texts) {
    return embed(texts, embedder::embed, null);
  }

  /** Embeds a text that somebody is waiting for. */
  Vectors embedNow(String text, Duration patience) {
    return embed(List.of(text), embedder::embed, patience).get(0);
  }

  /** Embeds texts that nobody is waiting for, in one call. */
  public List<Vectors> embedInBackground(List<String> texts) {
    return embed(texts, embedder::embedInBackground, null);
  }

  private List<Vectors> embed(
      List<String> texts,
      Function<List<String>, List<Embedding>> model,
      @Nullable Duration patience) {
    List<String> asked = texts.stream().filter(text -> !text.isBlank()).toList();
    var answers =
        (asked.isEmpty() ? List.<Embedding>of() : call(model, asked, patience)).iterator();
    List<Vectors> vectors = new ArrayList<>(texts.size());
    texts.forEach(text -> vectors.add(Vectors.of(text, text.isBlank() ? NOTHING : answers.next())));
    if (dimensions == 0) {
      vectors.stream()
          .map(Vectors::overall)
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(this::examine);
    }
    return vectors;
  }

  private void examine(float[] first) {
    isDefaultModel = Calibration.ofDefaultModel().recognises(first);
    dimensions = first.length;
  }

  /** Returns the vectors of a text in which the model saw nothing. */
  public static Vectors none() {
    return Vectors.of("", NOTHING);
  }

  private List<Embedding> call(
      Function<List<String>, List<Embedding>> model,
      List<String> texts,
      @Nullable Duration patience) {
    List<Embedding> embeddings;
    try {
      embeddings =
          limit == null
              ? model.apply(texts)
              : limit.call(
                  name(), requireNonNullElse(patience, limit.longest()), () -> model.apply(texts));
    } catch (EngramException e) {
      throw e;
    } catch (RuntimeException e) {
      throw EngramException.retryable(name() + " failed with " + e.getClass().getName() + ".", e);
    }
    if (embeddings.size() != texts.size()) {
      throw EngramException.permanent(
          name() + " returned " + embeddings.size() + " embeddings for " + texts.size() + " texts.",
          null);
    }
    return embeddings;
  }
}
