package com.example;

import dev.engram4j.MemoryScope;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.SystemMessage;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.guardrail.InputGuardrails;
import dev.langchain4j.service.guardrail.OutputGuardrails;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import io.quarkiverse.langchain4j.RegisterAiService;
import io.smallrye.mutiny.Multi;

/** A second service, with the same kind of id as the first, and with guardrails. */
@RegisterAiService(
    chatLanguageModelSupplier = ScriptedModel.Blocking.class,
    streamingChatLanguageModelSupplier = ScriptedModel.Streaming.class)
@SystemMessage("Be brief.")
public interface Tickets extends ChatMemoryAccess {
  String chat(@MemoryId long id, @UserMessage String message);

  Multi<String> stream(@MemoryId long id, @UserMessage String message);

  @InputGuardrails(Guardrails.Mask.class)
  @OutputGuardrails(Guardrails.Manners.class)
  String guarded(@MemoryId MemoryScope scope, @UserMessage String message);

  @InputGuardrails(Guardrails.Mask.class)
  @OutputGuardrails(Guardrails.Manners.class)
  Multi<String> guardedStream(@MemoryId MemoryScope scope, @UserMessage String message);
}
