// <meta id="speed_label">How fast
// it goes</meta>
/* <meta id="tint"><min>0</min>
   <meta id="tint_default">red</meta> */
void main() {}
