package dev.engram4j.internal.memory;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.erase.ForgetRequest;
import dev.engram4j.internal.erase.Requested;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactChanges;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.ParsedMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes a user's request to forget take effect in the commit that records it. */
final class ForgetRequests {
  private ForgetRequests() {}

  /**
   * Adds an episode to a change, and returns it as it is stored. A request gains the names of the
   * episodes that it withholds, and retracts its facts in a way that goes with it.
   */
  static Episode add(OwnerState state, CommitBuilder change, Episode episode) {
    Optional<ForgetRequest> request =
        episode.tellsOfUser()
            ? ForgetRequest.in(ParsedMessage.of(episode.text()))
            : Optional.empty();
    if (request.isEmpty()) {
      return change.add(episode);
    }
    Requested requested = Requested.of(request.get(), state, episode.scope(), episode.place());
    Map<String, String> metadata = new HashMap<>(episode.metadata());
    metadata.put(Withholdings.KEY, requested.withholds());
    Episode stored =
        change.add(
            episode.rewritten(
                episode.serial(), Withholdings.KIND, episode.text(), Map.copyOf(metadata), false));
    for (Fact fact : requested.current()) {
      MemoryScope scope = Scopes.underAgentOf(fact.scope(), episode.scope());
      Instant saidAt = Collections.max(List.of(episode.time(), fact.time()));
      var occasion =
          new FactChanges.Occasion(
              change.nextSerial(), episode.place(), scope, saidAt, change.now(), episode.id());
      change.add(FactChanges.about(fact, FactChange.Operation.RETRACT, occasion));
    }
    return stored;
  }

  /** Returns the part of an episode from which facts may be drawn, if any. */
  static Optional<Episode> besideRequest(Episode episode) {
    if (!Withholdings.isRequest(episode)) {
      return Optional.of(episode);
    }
    return ForgetRequest.in(ParsedMessage.of(episode.text()))
        .filter(request -> request.target() != ForgetRequest.Target.THIS_MESSAGE)
        .map(request -> episode.text().replace(request.sentence(), ""))
        .filter(rest -> rest.length() < episode.text().length() && !rest.isBlank())
        .map(
            rest ->
                episode.rewritten(
                    episode.serial(), episode.kind(), rest, episode.metadata(), false));
  }

  /**
   * Splits an import's batch before each request, since a request is resolved against what is
   * stored already.
   */
  static List<List<EpisodeDraft>> split(List<EpisodeDraft> drafts) {
    List<List<EpisodeDraft>> batches = new ArrayList<>(List.of(new ArrayList<>()));
    for (EpisodeDraft draft : drafts) {
      if (draft.yieldsFacts() && ForgetRequest.in(ParsedMessage.of(draft.text())).isPresent()) {
        batches.add(new ArrayList<>());
      }
      batches.get(batches.size() - 1).add(draft);
    }
    batches.removeIf(List::isEmpty);
    return batches;
  }
}
