/* The body of stb's PNG writer. */

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>
