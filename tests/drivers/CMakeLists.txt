# Results that some driver gets wrong unless Skua works around it.

skua_gpu_test(drivers attachments_test.cpp)
