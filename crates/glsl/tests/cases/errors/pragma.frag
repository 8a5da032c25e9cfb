// with: host
#pragma host: imprt noise
#pragma host: import
