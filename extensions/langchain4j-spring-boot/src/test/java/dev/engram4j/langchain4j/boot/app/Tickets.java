package dev.engram4j.langchain4j.boot.app;

import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import dev.langchain4j.service.spring.AiService;

@AiService
interface Tickets extends ChatMemoryAccess {
  String chat(@MemoryId Object conversation, @UserMessage String message);
}
