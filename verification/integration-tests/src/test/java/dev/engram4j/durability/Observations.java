package dev.engram4j.durability;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Model.Value;
import dev.engram4j.testing.Recorded;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/** Reads a {@link Model} off a memory. */
final class Observations {
  /** Two of the conversations are agents', whose episodes no other scope sees. */
  static final List<String> CONVERSATIONS = List.of("plain", "coder", "planner");

  /** An answer with this importance is one that retention may take. */
  static final double FLEETING = 0.05;

  private Observations() {}

  static MemoryScope scope(MemoryScope owner, String conversation) {
    return CONVERSATIONS.indexOf(conversation) > 0
        ? owner.agent(conversation).conversation(conversation)
        : owner.conversation(conversation);
  }

  /** A visitor has one conversation, of its own name. */
  static String anyConversation(MemoryScope owner, Random random) {
    return owner.ownerKind() == MemoryScope.OwnerKind.VISITOR
        ? owner.ownerId()
        : CONVERSATIONS.get(random.nextInt(CONVERSATIONS.size()));
  }

  static Model of(Engram memory, MemoryScope owner) {
    List<ForgetRequest> requests = memory.forgetRequests(owner);
    List<Message> episodes = episodes(memory, owner, requests);
    List<Message> shown = episodes.stream().filter(m -> !m.isWithheld()).toList();
    List<Message> window = new ArrayList<>();
    Set<String> conversations = new TreeSet<>(CONVERSATIONS);
    episodes.forEach(episode -> conversations.add(episode.conversation()));
    for (String conversation : conversations) {
      List<String> texts = Fixtures.window(memory, scope(owner, conversation));
      for (int at = 0; at < texts.size(); at += 2) {
        window.addAll(turnOf(texts.subList(at, at + 2), conversation, shown));
      }
    }
    List<Value> facts = new ArrayList<>();
    for (SemanticFact fact : facts(memory, owner)) {
      if (fact.key().equals(Cluster.EXTRACTED)) {
        assertThat(shown).extracting(Message::text).contains(fact.value());
      } else {
        facts.add(
            new Value(fact.key(), fact.value(), fact.status() == SemanticFact.Status.CURRENT));
      }
    }
    return new Model(
        episodes, window, facts, requests.stream().map(ForgetRequest::id).collect(toSet()));
  }

  /** Finds a window's exchange by its answer, since users repeat their words. */
  private static List<Message> turnOf(
      List<String> texts, String conversation, List<Message> shown) {
    Message answer =
        shown.stream()
            .filter(m -> m.text().equals(texts.get(1)) && m.conversation().equals(conversation))
            .findFirst()
            .orElseThrow(() -> new AssertionError(texts + " is in a window, but withheld or gone"));
    List<Message> turn = shown.stream().filter(answer::isOfSameTurn).toList();
    assertThat(turn).extracting(Message::text).containsExactlyInAnyOrderElementsOf(texts);
    return turn.get(1).equals(answer) ? turn : List.of(turn.get(1), answer);
  }

  static List<Message> episodes(Engram memory, MemoryScope owner) {
    return episodes(memory, owner, memory.forgetRequests(owner));
  }

  private static List<Message> episodes(
      Engram memory, MemoryScope owner, List<ForgetRequest> made) {
    List<Message> episodes = new ArrayList<>();
    Map<String, String> requests = new HashMap<>();
    for (ForgetRequest request : made) {
      request.covered().episodes().forEach(one -> requests.put(one.id(), request.id()));
    }
    for (MemoryScope reader : readers(owner)) {
      for (EpisodicEntry episode : Recorded.episodes(memory, reader)) {
        assertThat(episode.scope().agent()).isIn(reader.agent(), Optional.empty());
        if (episode.scope().agent().equals(reader.agent())) {
          assertThat(memory.episodes(reader).isWithheld(episode.id()))
              .isEqualTo(requests.containsKey(episode.id()));
          Instant expires =
              episode.importance() == FLEETING
                  ? episode.time().plus(Cluster.RETENTION)
                  : Instant.MAX;
          episodes.add(
              new Message(
                  episode.id(),
                  episode.turnId(),
                  episode.scope().conversation().orElseThrow(),
                  episode.text(),
                  expires,
                  requests.getOrDefault(episode.id(), "")));
        }
      }
    }
    return episodes;
  }

  static List<SemanticFact> facts(Engram memory, MemoryScope owner) {
    return readers(owner).stream()
        .flatMap(
            reader ->
                memory.facts(reader).history().stream()
                    .filter(fact -> fact.scope().agent().equals(reader.agent())))
        .toList();
  }

  private static List<MemoryScope> readers(MemoryScope owner) {
    return List.of(owner, owner.agent("coder"), owner.agent("planner"));
  }
}
