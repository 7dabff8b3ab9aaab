package dev.engram4j.stubs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/**
 * OpenAI's {@code /chat/completions}, whose model takes a note of every user's message that it is
 * shown, after any faults that are queued. A chat is answered with "Noted.", and meets no fault.
 */
public final class NotesStub extends StubServer {
  /** The cue of every note. */
  public static final String CUE = "What should I cook tonight?";

  /** Each fault makes a response from the reply that was due. */
  private final Queue<Function<String, Body>> faults = new ConcurrentLinkedQueue<>();

  /** Queues a call that is never answered. */
  public NotesStub willHang() {
    return will(reply -> Body.NEVER);
  }

  /** Queues a 429 with this {@code Retry-After}. */
  public NotesStub willLimitRate(String retryAfter) {
    Body error = error(429, "rate_limit_exceeded", "Rate limit reached.");
    Map<String, String> headers = new HashMap<>(error.headers());
    headers.put("Retry-After", retryAfter);
    return willSend(429, headers, error.text());
  }

  /** Queues a reply that runs out of tokens halfway. */
  public NotesStub willCutOff() {
    return will(
        reply -> ChatCompletionsStub.saying(reply.substring(0, reply.length() / 2), "length"));
  }

  /** Queues a whole reply of this text. */
  public NotesStub willSay(String text) {
    return will(reply -> ChatCompletionsStub.saying(text, "stop"));
  }

  /** Queues an error in OpenAI's form, whose code may be null. */
  public NotesStub willRefuse(int status, String code, String message) {
    return will(reply -> error(status, code, message));
  }

  /** Queues any response. */
  public NotesStub willSend(int status, Map<String, String> headers, String body) {
    return will(reply -> new Body(status, headers, body));
  }

  /** Returns the requests that asked for notes. */
  public List<JsonNode> callsForNotes() {
    return requests().stream().filter(NotesStub::asksForNotes).toList();
  }

  /** Returns all other requests. */
  public List<JsonNode> chats() {
    return requests().stream().filter(request -> !asksForNotes(request)).toList();
  }

  @Override
  Body answer(String path, JsonNode request) {
    if (!path.endsWith("/chat/completions")) {
      return new Body(404, Map.of("Content-Type", "text/plain"), "404 page not found");
    } else if (instructions(request).contains("\"summary\"")) {
      return ChatCompletionsStub.saying("{\"summary\": \"They talked.\"}", "stop");
    } else if (!asksForNotes(request)) {
      return ChatCompletionsStub.saying("Noted.", "stop");
    }
    String notes = notesOn(request.at("/messages/1/content").asText());
    Function<String, Body> fault = faults.poll();
    return fault == null ? ChatCompletionsStub.saying(notes, "stop") : fault.apply(notes);
  }

  private NotesStub will(Function<String, Body> fault) {
    faults.add(fault);
    return this;
  }

  private static boolean asksForNotes(JsonNode request) {
    return instructions(request).contains("cues");
  }

  private static String instructions(JsonNode request) {
    JsonNode first = request.at("/messages/0");
    return first.path("role").asText().equals("system") ? first.path("content").asText() : "";
  }

  private static String notesOn(String input) {
    ObjectNode reply = object();
    reply.putArray("facts");
    ArrayNode notes = reply.putArray("notes");
    for (JsonNode message : parse(input).path("messages")) {
      if (message.path("role").asText().equals("user")) {
        notes.addObject().put("quote", message.path("text").asText()).putArray("cues").add(CUE);
      }
    }
    return reply.toString();
  }
}
