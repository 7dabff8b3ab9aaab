package dev.engram4j.spring;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.internal.chat.ChatGateway;
import dev.engram4j.internal.chat.CompletedTurn;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The two halves of a turn as Micrometer observations, which hold counts and never text or ids. */
record ObservedGateway(ChatGateway gateway, ObservationRegistry registry) {
  private static final String OUTCOME = "outcome";

  ChatGateway.Briefing before(
      MemoryScope scope,
      @Nullable Query query,
      boolean withWindow,
      Set<String> sent,
      @Nullable Observation parent) {
    if (query == null) {
      return gateway.before(scope, null, withWindow, sent);
    }
    return observe(
        "engram4j.recall",
        parent,
        observation -> {
          ChatGateway.Briefing briefing = gateway.before(scope, query, withWindow, sent);
          observation.lowCardinalityKeyValue(
              OUTCOME,
              briefing
                  .recollection()
                  .map(found -> found.isEmpty() ? "empty" : "found")
                  .orElse("skipped"));
          briefing
              .recollection()
              .ifPresent(
                  found ->
                      observation
                          .highCardinalityKeyValue("facts", String.valueOf(found.facts().size()))
                          .highCardinalityKeyValue(
                              "episodes", String.valueOf(found.episodes().size()))
                          .highCardinalityKeyValue("tokens", String.valueOf(found.tokens())));
          return briefing;
        });
  }

  void after(CompletedTurn turn, @Nullable Observation parent) {
    observe(
        "engram4j.record",
        parent,
        observation ->
            observation.lowCardinalityKeyValue(
                OUTCOME, gateway.after(turn).isPresent() ? "stored" : "unconfirmed"));
  }

  RecallProfile profile(MemoryScope scope) {
    return gateway.profile(scope);
  }

  private <T> T observe(String name, @Nullable Observation parent, Function<Observation, T> work) {
    Observation observation =
        Observation.createNotStarted(name, registry).lowCardinalityKeyValue(OUTCOME, "failed");
    if (parent != null) {
      observation.parentObservation(parent);
    }
    return requireNonNull(observation.observe(() -> work.apply(observation)));
  }
}
