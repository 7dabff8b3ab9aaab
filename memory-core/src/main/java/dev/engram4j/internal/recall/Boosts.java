package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import dev.engram4j.RecallProfile;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The factors by which a memory's relevance is multiplied. None exceeds the profile's bound. */
final class Boosts {
  private static final double OUTDATED = 0.7;

  /** The number of recalls that earns half of the frequency boost. */
  private static final double OFTEN = 5;

  private final ParsedQuery query;
  private final RecallProfile profile;
  private final Corpus corpus;

  Boosts(ParsedQuery query, Corpus corpus) {
    this.query = query;
    this.profile = query.profile;
    this.corpus = corpus;
  }

  Map<String, Double> ofEpisode(int doc, boolean outdated, boolean isUpdate) {
    EpisodeTable table = corpus.index().episodes();
    Episode episode = table.episode(doc);
    int stepsAgo = table.docs() - 1 - doc;
    double bySteps = Math.pow(0.5, (double) stepsAgo / profile.halfLifeSteps());
    Map<String, Double> boosts = common(episode, episode.serial(), bySteps);
    if (query.isInConversation(episode)) {
      boosts.put("conversation", profile.conversationBoost());
    }
    if (query.scope.topic().isPresent() && query.scope.topic().equals(episode.scope().topic())) {
      boosts.put("topic", profile.topicBoost());
    }
    if (isUpdate) {
      boosts.put("update", profile.updateBoost());
    }
    if (outdated) {
      boosts.put("outdated", OUTDATED);
    }
    return Collections.unmodifiableMap(boosts);
  }

  Map<String, Double> ofFact(Fact fact) {
    Map<String, Double> boosts = common(fact, fact.serial(), 1);
    boosts.put("confidence", Math.pow(profile.confidenceBoost(), fact.confidence()));
    return Collections.unmodifiableMap(boosts);
  }

  private Map<String, Double> common(MemoryItem memory, long serial, double bySteps) {
    double age = Math.max(0, query.now.toEpochSecond() - memory.time().getEpochSecond());
    double freshness =
        query.isAhead(memory.time().getEpochSecond()) && memory instanceof Episode
            ? 0
            : bySteps * Math.pow(0.5, age / Math.max(1, profile.halfLife().toSeconds()));
    int recalls = corpus.recallCount().applyAsInt(serial);
    Map<String, Double> boosts = new LinkedHashMap<>();
    boosts.put("recency", Math.pow(profile.recencyBoost(), freshness));
    boosts.put("importance", Math.pow(profile.importanceBoost(), memory.importance()));
    boosts.put("frequency", Math.pow(profile.frequencyBoost(), recalls / (recalls + OFTEN)));
    return boosts;
  }
}
