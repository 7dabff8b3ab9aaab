package com.example;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.langchain4j.guardrail.GuardrailException;
import io.quarkiverse.langchain4j.ChatMemoryRemover;
import io.smallrye.mutiny.Multi;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;

/** A real application takes the user from its authentication, never from the path. */
@Path("/")
public class Routes {
  @Inject Assistant assistant;
  @Inject Tickets tickets;
  @Inject Engram engram;

  @POST
  @Path("chat/{user}/{conversation}")
  public String chat(String user, String conversation, String text) {
    return assistant.chat(MemoryScope.user(user).conversation(conversation), text);
  }

  @POST
  @Path("stream/{user}/{conversation}")
  public Multi<String> stream(String user, String conversation, String text) {
    return assistant.stream(MemoryScope.user(user).conversation(conversation), text);
  }

  @POST
  @Path("number/{id}")
  public String chatByNumber(long id, String text) {
    return assistant.chatByNumber(id, text);
  }

  @POST
  @Path("chat")
  public String chatWithoutId(String text) {
    return assistant.chatWithoutId(text);
  }

  @POST
  @Path("stream")
  public Multi<String> streamWithoutId(String text) {
    return assistant.streamWithoutId(text);
  }

  @POST
  @Path("tickets/{id}")
  public String tickets(long id, String text) {
    return tickets.chat(id, text);
  }

  @POST
  @Path("tickets-stream/{id}")
  public Multi<String> ticketsStream(long id, String text) {
    return tickets.stream(id, text);
  }

  @POST
  @Path("stopped/{id}")
  public Multi<String> stopped(long id, String text) {
    return tickets.stream(id, text).select().first();
  }

  @POST
  @Path("guarded/{user}")
  public String guarded(String user, String text) {
    try {
      return tickets.guarded(MemoryScope.user(user).conversation("guarded"), text);
    } catch (GuardrailException e) {
      return "Noted.";
    }
  }

  @POST
  @Path("guarded-stream/{user}")
  public Multi<String> guardedStream(String user, String text) {
    return tickets
        .guardedStream(MemoryScope.user(user).conversation("guarded"), text)
        .onFailure()
        .recoverWithItem("Noted.");
  }

  @GET
  @Path("remove/{id}")
  public String remove(long id) {
    ChatMemoryRemover.remove(tickets, id);
    return "Removed.";
  }

  @GET
  @Path("evict/{id}")
  public String evict(long id) {
    return tickets.getChatMemory(id).messages().size() + " " + tickets.evictChatMemory(id);
  }

  @GET
  @Path("prompt")
  public String lastPrompt() {
    return ScriptedModel.lastPrompt;
  }

  @GET
  @Path("conversations")
  public String conversations() {
    return engram.chat().windows().all().stream()
        .map(scope -> scope.ownerId() + "/" + scope.conversation().orElseThrow())
        .sorted()
        .toList()
        .toString();
  }
}
