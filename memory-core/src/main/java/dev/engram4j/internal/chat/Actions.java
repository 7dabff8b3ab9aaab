package dev.engram4j.internal.chat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Episodes;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.SemanticFact;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.Standing;
import dev.engram4j.Tally;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.recall.Instructions;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.RequestWording;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What each of the {@link MemoryTools} does, through the public API alone. */
final class Actions {
  private static final int DEFAULT_LIMIT = 10;
  private static final int MAX_LIMIT = 50;
  private static final int RECALL_TOKENS = 3_000;

  private Actions() {}

  static String recall(Caller caller, Arguments arguments) {
    return ResultStubs.expand(arguments.text("query"), caller.given()::shortenedResults)
        .orElseGet(() -> search(caller, arguments));
  }

  private static String search(Caller caller, Arguments arguments) {
    Query query =
        caller
            .given()
            .adjust(Query.of(searchable(arguments.text("query"))))
            .limit(limit(arguments))
            .budget(RECALL_TOKENS);
    return Listing.of(caller.memory().recall(caller.scope(), query));
  }

  static String getFact(Caller caller, Arguments arguments) {
    Facts facts = facts(caller, arguments);
    return Listing.of(arguments.optionalText("key").map(facts::getAll).orElseGet(facts::list));
  }

  static String listRecent(Caller caller, Arguments arguments) {

    Episodes episodes = caller.memory().episodes(caller.allConversations());
    return Listing.of(
        episodes.list(limit(arguments)).items().stream()
            .filter(episode -> !Scratchpads.is(episode) && !episodes.isWithheld(episode.id()))
            .toList());
  }

  static String remember(Caller caller, Arguments arguments) {
    EpisodeDraft note =
        EpisodeDraft.event(arguments.text("text")).kind(Episode.NOTE).source(caller.source());
    return Listing.saved(caller.memory().record(caller.scope(), note).episodes());
  }

  static String scratchpad(Caller caller, Arguments arguments) {
    if (caller.scope().conversation().isEmpty()) {
      throw new IllegalArgumentException("This call is part of no run, so it has no scratchpad.");
    }
    EpisodeDraft version = Scratchpads.of(arguments.text("text")).source(caller.source());
    return Listing.saved(caller.memory().record(caller.scope(), version).episodes());
  }

  static String setFact(Caller caller, Arguments arguments) {
    FactDraft fact =
        inferred(arguments.text("key"), arguments.text("value")).source(caller.source());
    Facts facts = facts(caller, arguments);
    return Listing.saved(List.of(arguments.flag("add") ? facts.add(fact) : facts.put(fact)));
  }

  /** A model's value would end the user's instructions, and inherit their pin. */
  private static FactDraft inferred(String key, String value) {
    if (FactKey.normalKey(key).equals(Instructions.KEY)) {
      throw new IllegalArgumentException(
          "The key \"instruction\" holds the user's own words, so this tool cannot set it.");
    }
    return FactDraft.of(key, value).origin(Origin.INFERRED);
  }

  static String changeStanding(Caller caller, Arguments arguments) {
    Standing standing = caller.memory().standing(caller.scope());
    String text = arguments.text("text");
    switch (arguments.text("action")) {
      case "instruct" -> standing.instruct(text);
      case "pin" -> standing.pin(text);
      case "remove" -> {
        if (!standing.remove(text)) {
          throw new IllegalArgumentException("No line has this id. Call memory_get_standing.");
        }
      }
      default -> throw new IllegalArgumentException("\"action\" must be instruct, pin or remove.");
    }
    return Listing.of(standing);
  }

  static String forget(Caller caller, Arguments arguments) {
    Optional<String> id = arguments.optionalText("id");
    if (id.isPresent() == arguments.optionalText("key").isPresent()) {
      throw new IllegalArgumentException("Give either \"id\" or \"key\".");
    }
    if (id.isEmpty()) {
      return forgetKey(caller, arguments);
    }
    Optional<SemanticFact> fact = caller.memory().facts(caller.scope()).byId(id.get());
    if (fact.isPresent()) {
      return forgetFacts(caller, List.of(fact.get()));
    }
    Tally erased = caller.memory().erase(caller.scope(), id.get());
    if (erased.episodes() + erased.facts() == 0) {
      throw unknownId("memory of yours");
    }
    return "{\"erased_episodes\":%s,\"erased_facts\":%s}"
        .formatted(erased.episodes(), erased.facts());
  }

  /** Ended values count too, and so do those that the user's request has withheld already. */
  private static String forgetKey(Caller caller, Arguments arguments) {
    Optional<String> wanted = arguments.optionalText("value").map(FactKey::normal);
    String key = FactKey.normalKey(arguments.text("key"));
    Predicate<SemanticFact> isMeant =
        fact ->
            fact.key().equals(key) && wanted.map(FactKey.normal(fact.value())::equals).orElse(true);
    List<SemanticFact> values =
        facts(caller, arguments).history(key).stream().filter(isMeant).toList();
    if (!values.isEmpty()) {
      return forgetFacts(caller, values);
    }
    Tally erased =
        caller.memory().forgetRequests(caller.scope()).stream()
            .map(ForgetRequest::covered)
            .filter(
                covered ->
                    covered.facts().stream()
                        .anyMatch(isMeant.and(fact -> Scopes.sees(caller.scope(), fact.scope()))))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "No fact has this key%s. List the facts with memory_get_fact."
                            .formatted(wanted.isPresent() ? " and value" : "")))
            .erase();
    return "{\"erased_episodes\":0,\"erased_facts\":%s,\"edited_episodes\":%s}"
        .formatted(erased.facts(), erased.episodes());
  }

  private static String forgetFacts(Caller caller, List<SemanticFact> facts) {
    Engram memory = caller.memory();
    Set<String> edited = new HashSet<>();
    for (SemanticFact fact : facts) {
      Forgetting preview = memory.previewForget(caller.scope(), fact.id());
      for (SemanticFact going : preview.facts()) {
        if (going.origin() == Origin.APPLICATION
            && memory.facts(caller.scope()).isLocked(going.key())) {
          throw KeyRules.refusal(going.key());
        }
      }
      preview.episodes().forEach(episode -> edited.add(episode.id()));
    }
    long erased = 0;
    for (SemanticFact fact : facts) {
      erased += memory.forget(caller.scope(), fact.id()).facts();
    }
    return "{\"erased_episodes\":0,\"erased_facts\":%s,\"edited_episodes\":%s}"
        .formatted(erased, edited.size());
  }

  static String addExchange(Caller caller, Arguments arguments) {
    List<EpisodeDraft> exchange = new ArrayList<>();
    exchange.add(EpisodeDraft.user(arguments.text("user_message")));
    arguments.optionalText("answer").map(EpisodeDraft::assistant).ifPresent(exchange::add);
    exchange.replaceAll(draft -> draft.source(caller.source()));
    MemoryScope scope =
        arguments
            .optionalText("conversation")
            .map(caller.scope()::conversation)
            .orElse(caller.scope());
    return Listing.saved(caller.memory().record(scope, exchange).episodes());
  }

  /** Replaces a fact's value, or else an episode's text. */
  static String correct(Caller caller, Arguments arguments) {
    String id = arguments.text("id");
    String text = arguments.text("text");
    Facts facts = caller.memory().facts(caller.scope());
    Episodes episodes = caller.memory().episodes(caller.scope());
    MemoryItem corrected =
        facts
            .byId(id)
            .map(old -> inferred(old.key(), text))
            .<MemoryItem>map(draft -> facts.correct(id, draft.source(caller.source())))
            .or(
                () ->
                    episodes
                        .byId(id)
                        .map(
                            old ->
                                episodes.correct(
                                    id, EpisodeDraft.user(text).source(caller.source()))))
            .orElseThrow(() -> unknownId("memory of yours"));
    return Listing.saved(List.of(corrected));
  }

  static String history(Caller caller, Arguments arguments) {
    List<SemanticFact> history = facts(caller, arguments).history(arguments.text("key"));
    return Listing.of(newestFirst(history));
  }

  static String lineage(Caller caller, Arguments arguments) {
    String id = arguments.text("id");
    Facts facts = caller.memory().facts(caller.scope());
    List<MemoryItem> lineage = new ArrayList<>();
    lineage.add(facts.byId(id).orElseThrow(() -> unknownId("fact")));
    lineage.addAll(newestFirst(facts.lineage(id)));
    return Listing.of(lineage);
  }

  /**
   * A model that looks for what to erase may pass the user's request, whose recall would hide just
   * that.
   */
  private static String searchable(String query) {
    return RequestWording.in(query)
        .filter(RequestWording::isPlain)
        .map(request -> request.topic().isEmpty() ? "what was said last" : request.topic())
        .orElse(query);
  }

  private static Facts facts(Caller caller, Arguments arguments) {
    Facts facts = caller.memory().facts(caller.scope());
    return arguments.optionalText("subject").map(facts::about).orElse(facts);
  }

  private static int limit(Arguments arguments) {
    return arguments.number("limit", DEFAULT_LIMIT, MAX_LIMIT);
  }

  /** Reverses a list, so that truncating a long listing drops the oldest items. */
  private static List<MemoryItem> newestFirst(List<? extends MemoryItem> oldestFirst) {
    List<MemoryItem> items = new ArrayList<>(oldestFirst);
    Collections.reverse(items);
    return items;
  }

  private static IllegalArgumentException unknownId(String what) {
    return new IllegalArgumentException(
        "No " + what + " has this id. Find the id with memory_recall or memory_get_fact.");
  }
}
