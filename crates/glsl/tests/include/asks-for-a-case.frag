// The include is found only if the folder above this one is an include folder.
#include "cases/valid/macros.frag"
