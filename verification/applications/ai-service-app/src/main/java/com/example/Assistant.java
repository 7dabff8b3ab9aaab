package com.example;

import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.spring.AiService;

@AiService
interface Assistant {
  String chat(@MemoryId String conversation, @UserMessage String message);
}
