package dev.engram4j.cli.internal.http;

import static jakarta.servlet.http.HttpServletResponse.SC_NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.Episodes;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.Slice;
import dev.engram4j.Tally;
import dev.engram4j.Turn;
import dev.engram4j.cli.internal.Counts;
import dev.engram4j.cli.internal.Json;
import dev.engram4j.cli.internal.input.Fields;
import dev.engram4j.cli.internal.input.Times;
import java.io.IOException;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The routes for one owner's episodes and facts. */
record MemoryRoutes(Engram memory) {
  private static final String SOURCE = "api";
  private static final Times TIMES = new Times(ZoneOffset.UTC, null);

  void listAgents(MemoryScope scope, Exchange exchange) throws IOException {
    exchange.reply(memory.agents(scope.owner()));
  }

  void listEpisodes(MemoryScope scope, Exchange exchange) throws IOException {
    Episodes episodes = memory.episodes(inConversation(scope, exchange.parameters()));
    Slice<EpisodicEntry> page = exchange.page(episodes::list, episodes::list);
    ObjectNode json = Json.listing(page.items(), episodes).put("total", episodes.count());
    page.next().ifPresent(next -> json.put("next", next));
    exchange.reply(json);
  }

  void record(MemoryScope scope, Exchange exchange) throws IOException {
    Fields body = exchange.body("messages", "conversation", "idempotencyKey");
    List<EpisodeDraft> drafts = body.list("messages").stream().map(MemoryRoutes::draft).toList();
    if (drafts.isEmpty()) {
      throw new IllegalArgumentException("\"messages\" is missing or empty.");
    }
    MemoryScope where = inConversation(scope, body);
    Turn turn =
        body.text("idempotencyKey")
            .map(key -> memory.record(where, drafts, key))
            .orElseGet(() -> memory.record(where, drafts));
    ObjectNode json = Json.object();
    json.putArray("episodes").addAll(turn.episodes().stream().map(Json::of).toList());
    exchange.reply(json);
  }

  private static EpisodeDraft draft(JsonNode json) {
    Fields message = Exchange.only(json, "text", "role", "id", "name", "time", "kind", "metadata");
    Role role = message.text("role").map(MemoryRoutes::role).orElse(Role.USER);
    EpisodeDraft draft = EpisodeDraft.of(role, message.required("text")).source(SOURCE);
    draft = message.text("id").map(draft::id).orElse(draft);
    draft = message.text("name").map(draft::speaker).orElse(draft);
    draft = message.text("kind").map(EpisodeKind::of).map(draft::kind).orElse(draft);
    Optional<ZonedDateTime> time = TIMES.of(message, "time");
    if (time.isPresent()) {
      draft = draft.time(time.get().toInstant()).zone(time.get().getZone());
    }
    return draft.metadata(message.object("metadata").asStrings());
  }

  void recall(MemoryScope scope, Exchange exchange) throws IOException {
    Fields body = exchange.body("text", "limit", "budget", "at", "zone");
    Query query = Query.of(body.required("text")).uncounted();
    query = Exchange.number(body, "limit").map(query::limit).orElse(query);
    query = Exchange.number(body, "budget").map(query::budget).orElse(query);
    query = TIMES.of(body, "at").map(ZonedDateTime::toInstant).map(query::at).orElse(query);
    query = body.text("zone").map(Times::zone).map(query::zone).orElse(query);
    exchange.reply(Json.of(memory.recall(scope, query)));
  }

  void listFacts(MemoryScope scope, Exchange exchange) throws IOException {
    Facts facts = memory.facts(scope);
    List<SemanticFact> listed =
        exchange.parameters().isTrue("history") ? facts.history() : facts.list();
    exchange.reply(listed.stream().map(Json::of).toList());
  }

  void setFact(MemoryScope scope, Exchange exchange) throws IOException {
    Fields body = exchange.body("key", "value", "subject", "add");
    FactDraft fact = FactDraft.of(body.required("key"), body.required("value")).source(SOURCE);
    fact = body.text("subject").map(fact::subject).orElse(fact);
    Facts facts = memory.facts(scope);
    exchange.reply(Json.of(body.isTrue("add") ? facts.add(fact) : facts.put(fact)));
  }

  void lineage(MemoryScope scope, Exchange exchange) throws IOException {
    String id = exchange.parameters().required("id");
    Facts facts = memory.facts(scope);
    SemanticFact fact = facts.byId(id).orElseThrow(MemoryRoutes::unknownId);
    exchange.reply(
        Json.listing(facts.lineage(id), memory.episodes(scope)).set("fact", Json.of(fact)));
  }

  void correct(MemoryScope scope, Exchange exchange) throws IOException {
    Fields body = exchange.body("id", "text");
    String id = body.required("id");
    String text = body.required("text");
    Facts facts = memory.facts(scope);
    Episodes episodes = memory.episodes(scope);
    Optional<SemanticFact> fact = facts.byId(id);
    if (fact.isPresent()) {
      FactDraft draft =
          FactDraft.of(fact.get().key(), text).origin(SemanticFact.Origin.APPLICATION);
      exchange.reply(Json.of(facts.correct(id, draft.source(SOURCE))));
    } else if (episodes.byId(id).isPresent()) {
      exchange.reply(Json.of(episodes.correct(id, EpisodeDraft.user(text).source(SOURCE))));
    } else {
      throw unknownId();
    }
  }

  void erase(MemoryScope scope, Exchange exchange) throws IOException {
    Fields body = exchange.body("id", "conversation", "all");
    if (body.asStrings().size() != 1 || (body.has("all") && !body.node("all").booleanValue())) {
      throw new IllegalArgumentException("Send one of \"id\", \"conversation\" and \"all\": true.");
    }
    if (exchange.parameters().has("conversation") || exchange.parameters().has("id")) {
      throw new IllegalArgumentException("Say what to erase in the body, not in the URL.");
    }
    Optional<String> id = body.text("id");
    Tally erased;
    if (id.isPresent()) {
      erased = memory.erase(scope, id.get());
      if (Counts.isZero(erased)) {
        throw unknownId();
      }
    } else if (body.has("all")) {
      erased = memory.eraseOwner(scope);
    } else {
      erased = memory.eraseConversation(inConversation(scope, body));
    }
    exchange.reply(Json.of(erased));
  }

  void previewForget(MemoryScope scope, Exchange exchange) throws IOException {
    Forgetting preview = memory.previewForget(scope, exchange.parameters().required("id"));
    if (preview.facts().isEmpty()) {
      throw unknownFact();
    }
    exchange.reply(Json.of(preview));
  }

  void forget(MemoryScope scope, Exchange exchange) throws IOException {
    Fields body = exchange.body("id", "keep");
    Forgetting going = memory.previewForget(scope, body.required("id"));
    if (going.facts().isEmpty()) {
      throw unknownFact();
    }
    for (JsonNode kept : body.list("keep")) {
      going = going.keeping(kept.asText());
    }
    exchange.reply(Json.of(going.erase()));
  }

  void export(MemoryScope scope, Exchange exchange) throws IOException {
    exchange.response().setContentType("application/x-ndjson");
    exchange.response().setHeader("Content-Disposition", "attachment; filename=\"memory.jsonl\"");
    memory.exportTo(scope.owner(), exchange.response().getOutputStream());
  }

  private static MemoryScope inConversation(MemoryScope scope, Fields fields) {
    return fields.text("conversation").map(scope::conversation).orElse(scope);
  }

  private static Role role(String name) {
    return Arrays.stream(Role.values())
        .filter(role -> role.name().equalsIgnoreCase(name))
        .findAny()
        .orElseThrow(
            () -> new IllegalArgumentException("A role is user, assistant, tool or application."));
  }

  private static Refusal unknownId() {
    return new Refusal(SC_NOT_FOUND, "No memory has this id.");
  }

  private static Refusal unknownFact() {
    return new Refusal(SC_NOT_FOUND, "No fact has this id.");
  }
}
