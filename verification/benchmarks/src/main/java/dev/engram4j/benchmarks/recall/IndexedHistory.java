package dev.engram4j.benchmarks.recall;

import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Role;
import dev.engram4j.Scorer;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.recall.Corpus;
import dev.engram4j.internal.recall.ParsedQuery;
import dev.engram4j.internal.recall.Ranking;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.recall.StatementSplitter;
import dev.engram4j.internal.recall.Weights.Basis;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Salience;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A history in the ranker's own index, where the trainer can read signals before weighting. */
final class IndexedHistory {
  private final MemoryScope owner;
  private final Embedder embedder;
  private final Basis basis;
  private final Calibration calibration;
  private final SearchIndex index;
  private long serial;

  IndexedHistory(History history, Embedder embedder, Basis basis) {
    this(history.scope(), embedder, basis);
    history.messages().forEach(this::add);
  }

  IndexedHistory(MemoryScope owner, Embedder embedder, Basis basis) {
    this.owner = owner;
    this.embedder = embedder;
    this.basis = basis;
    calibration = basis == Basis.KEYWORDS ? Calibration.ofWords() : Calibration.ofDefaultModel();
    index = new SearchIndex(calibration);
  }

  void add(Message message) {
    Episode episode = episode(++serial, message);
    if (index.add(episode) && basis != Basis.KEYWORDS) {
      List<Range> sentences = StatementSplitter.toEmbed(episode);
      List<String> texts = sentences.stream().map(range -> range.of(message.text())).toList();
      index.attachSentences(
          serial, Vectors.ofSentences(sentences, new Embeddings(embedder).embed(texts)));
    }
    Vectors vectors = vectors(message.role(), message.text());
    if (vectors != null) {
      index.attach(serial, vectors);
    }
  }

  Corpus corpus() {
    return Corpus.of(index, List.of());
  }

  ParsedQuery question(String text, Instant time) {
    return question(owner, text, time);
  }

  ParsedQuery question(MemoryScope scope, String text, Instant time) {
    RecallProfile profile = RecallProfile.chatbot().limit(10);
    return new ParsedQuery(
        scope,
        text,
        text,
        vectors(Role.USER, text),
        calibration,
        time.atZone(ZoneOffset.UTC),
        profile,
        new Ranking(any -> profile, Scorer.DEFAULT, null, String::length, new KeyRules(List.of())),
        false);
  }

  private @Nullable Vectors vectors(Role role, String text) {
    String part = Vectors.partToEmbed(role, text);
    if (basis == Basis.KEYWORDS || part.isBlank()) {
      return null;
    }
    Embedding whole = embedder.embed(List.of(part)).get(0);
    return Vectors.of(
        part, basis == Basis.TOKENS ? whole : Embedding.of(whole.passages(), List.of()));
  }

  private Episode episode(long serial, Message message) {
    return new Episode(
        serial,
        serial,
        message.id(),
        message.id(),
        owner.conversation(message.conversation()),
        message.role(),
        message.name(),
        Salience.of(message.role(), message.text()).kind(),
        message.text(),
        message.time(),
        ZoneOffset.UTC,
        Salience.of(message.role(), message.text()).importance(),
        Optional.empty(),
        Map.of(),
        false,
        false);
  }
}
