package com.example;

import dev.engram4j.MemoryScope;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.SystemMessage;
import dev.langchain4j.service.UserMessage;
import io.quarkiverse.langchain4j.RegisterAiService;
import io.smallrye.mutiny.Multi;

@RegisterAiService(
    chatLanguageModelSupplier = ScriptedModel.Blocking.class,
    streamingChatLanguageModelSupplier = ScriptedModel.Streaming.class)
@SystemMessage("Be brief.")
public interface Assistant {
  String chat(@MemoryId MemoryScope scope, @UserMessage String message);

  Multi<String> stream(@MemoryId MemoryScope scope, @UserMessage String message);

  String chatByNumber(@MemoryId long id, @UserMessage String message);

  String chatWithoutId(@UserMessage String message);

  Multi<String> streamWithoutId(@UserMessage String message);
}
