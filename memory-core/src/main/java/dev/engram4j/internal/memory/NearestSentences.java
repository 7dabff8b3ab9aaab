package dev.engram4j.internal.memory;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.UserPassage;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.recall.Nearest;
import dev.engram4j.internal.recall.ParsedQuery;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.Words;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds what a request to forget means by other words than the user had told it in. */
public final class NearestSentences implements BiFunction<Asker, String, List<UserPassage>> {
  private final OwnerCache owners;
  private final @Nullable QueryEmbedder embedder;
  private final OwnerSearch search;
  private final Settings settings;

  public NearestSentences(
      OwnerCache owners, @Nullable QueryEmbedder embedder, Workers workers, Settings settings) {
    this.owners = owners;
    this.embedder = embedder;
    this.search = new OwnerSearch(embedder, workers, () -> false);
    this.settings = settings;
  }

  /** Finds none without an embedder, or if that fails or is late. */
  @Override
  public List<UserPassage> apply(Asker asker, String words) {
    if (embedder == null) {
      return List.of();
    }
    MemoryScope scope = asker.scope();
    String topic =
        Words.of(words).stream()
            .filter(RequestWording::namesTopic)
            .map(word -> words.substring(word.start(), word.end()))
            .reduce((one, other) -> one + " " + other)
            .map("my "::concat)
            .orElse(words);
    Patience patience = Patience.ofTurn(settings.turnDeadline(), false);
    Vectors vectors;
    try {
      vectors = embedder.embed(scope.owner(), Role.USER, topic, patience.forEmbedder(), false);
    } catch (EngramException e) {
      return List.of();
    }
    Calibration calibration = embedder.calibration(patience.forEmbedder());
    ZonedDateTime now = settings.clock().instant().atZone(settings.zone());
    var query =
        new ParsedQuery(
            scope,
            topic,
            topic,
            vectors,
            calibration,
            now,
            settings.ranking().profiles().apply(scope),
            settings.ranking(),
            false);
    Viewer viewer = new Viewer(scope, Query.of(topic).allAgents(), now);
    // An earlier request is like its own topic, and tells nothing.
    Predicate<MemoryItem> isRequest =
        item ->
            item instanceof Episode episode
                && episode.role() == Role.USER
                && RequestWording.in(episode.text())
                    .filter(
                        found ->
                            found.force() != RequestWording.Force.FAINT
                                || episode.text().contains(words))
                    .isPresent();
    return search
        .search(
            owners.of(scope),
            calibration,
            patience,
            (state, index) ->
                Nearest.to(query, viewer.corpus(state, index, any -> false, List.of(isRequest)))
                    .stream()
                    .map(one -> new UserPassage(one.getKey(), one.getValue()))
                    .toList())
        .found();
  }
}
