package dev.engram4j.durability;

import static dev.engram4j.durability.RandomOwner.markersIn;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toCollection;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Internals;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All that a {@link RandomOwner} has at one moment.
 *
 * @param exchanges of all windows, each as one text with its details
 */
record Holdings(List<Item> items, List<String> exchanges) {
  enum Kind {
    QUESTION,
    ANSWER,
    SUMMARY,
    SCRATCHPAD,
    TITLE,
    FACT
  }

  /**
   * An episode or a fact.
   *
   * @param turn that of a fact's source
   * @param key a fact's subject and key
   * @param text as listings have it
   * @param shown as a model may get it
   */
  record Item(
      String id,
      Kind kind,
      MemoryScope scope,
      String turn,
      Instant time,
      String key,
      String text,
      String shown) {
    boolean retells() {
      return kind == Kind.SUMMARY || kind == Kind.SCRATCHPAD;
    }

    boolean isWithheld() {
      return !shown.equals(text);
    }

    boolean has(Set<String> markers) {
      return markers.stream().anyMatch(markersIn(text)::contains);
    }

    @Override
    public String toString() {
      return "%s %s in %s: %s%s"
          .formatted(
              kind, id, scope.conversation().orElse(""), text, isWithheld() ? " => " + shown : "");
    }
  }

  static Holdings of(Engram memory) {
    List<Item> items = new ArrayList<>();
    // Titles and what is left of a withheld message are in no listing of episodes.
    items.addAll(
        Internals.cacheOf(memory)
            .read(
                Fixtures.ANN,
                state ->
                    state.said().byPlace().values().stream()
                        .map(
                            one ->
                                itemOf(
                                    one,
                                    state.episodes().byId(one.id()).map(Episode::text).orElse("")))
                        .toList()));
    List<Item> facts = new ArrayList<>();
    for (SemanticFact fact : Observations.facts(memory, Fixtures.ANN)) {
      Optional<EpisodicEntry> source =
          memory.facts(fact.scope()).lineage(fact.id()).stream().findFirst();
      String text = fact.subject() + " " + fact.value();
      facts.add(
          new Item(
              fact.id(),
              Kind.FACT,
              fact.scope(),
              source.map(EpisodicEntry::turnId).orElse(""),
              source.map(EpisodicEntry::time).orElse(Instant.MAX),
              fact.subject() + " " + fact.key(),
              text,
              text));
    }
    facts.sort(comparing(Item::time).thenComparing(Item::text));
    items.addAll(facts);
    List<String> exchanges = new ArrayList<>();
    for (MemoryScope window :
        Stream.concat(RandomOwner.CHATS.stream(), Stream.of(RandomOwner.LINKED)).toList()) {
      String exchange = "";
      for (WindowMessage message : memory.chat().windows().read(window)) {
        if (message.type() == WindowMessage.Type.USER && !exchange.isEmpty()) {
          exchanges.add(exchange);
          exchange = "";
        }
        exchange += message.text() + " " + message.detail() + " | ";
      }
      Stream.of(exchange).filter(one -> !one.isEmpty()).forEach(exchanges::add);
    }
    return new Holdings(items, exchanges);
  }

  static boolean isTitle(EpisodicEntry episode) {
    return episode.kind().equals(Episode.TITLE);
  }

  List<Item> where(Predicate<Item> test) {
    return items.stream().filter(test).toList();
  }

  Optional<Item> byId(String id) {
    return where(item -> item.id.equals(id)).stream().findFirst();
  }

  Set<String> markers(Predicate<Item> test) {
    return items.stream()
        .filter(test)
        .flatMap(item -> markersIn(item.text).stream())
        .collect(toCollection(TreeSet::new));
  }

  private static Kind kindOf(EpisodicEntry one) {
    if (one.role() == Role.APPLICATION) {
      return isTitle(one) ? Kind.TITLE : Kind.SUMMARY;
    }
    return one.role() == Role.USER
        ? Kind.QUESTION
        : Scratchpads.is(one) ? Kind.SCRATCHPAD : Kind.ANSWER;
  }

  private static Item itemOf(EpisodicEntry one, String shown) {

    return new Item(
        one.id(), kindOf(one), one.scope(), one.turnId(), one.time(), "", one.text(), shown);
  }
}
